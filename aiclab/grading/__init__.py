"""The implementation of `aiclab release`, `check` and `grade`.

The subpackages, each of which imports only from earlier ones:

assignments   split a source notebook into the release and the hidden parts
lms           identify the students in an LMS's download
submissions   select each student's notebook and align it with the release
sandbox       run untrusted code in isolated kernels
scoring       execute a submission, and score its tests and the reporting rule
reporting     write the gradebook, the CSV, the feedback and the class report
commands      implement the command line
"""
