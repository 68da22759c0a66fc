"""Find the tests that prose reports.

A *mention* is a phrase that can report a test (`mentions`). It is a violation only if three
questions are all answered yes. One module collects the evidence on each:

1. `reporting`: is a test reported?
2. `subjects`: is its subject a term or the selected model?
3. `stance`: does the writer claim it?

`answers` weighs the evidence, and `claims` turns the answers into a severity. The word lists and
the weights are in `lexicon`.
"""
