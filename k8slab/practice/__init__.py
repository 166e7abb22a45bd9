"""Exercises, drills, the mock exam and grading. docs/exercises.md describes the exercise format."""
