"""Predictions and instant checks for the lessons.

Each lesson's questions are in a module of their own: `from aiclab.tutor.lesson04 import tutor`.
"""

from aiclab.tutor.answers import Answer
from aiclab.tutor.feedback import Feedback, FeedbackKind
from aiclab.tutor.session import Tutor

__all__ = ["Answer", "Feedback", "FeedbackKind", "Tutor"]
