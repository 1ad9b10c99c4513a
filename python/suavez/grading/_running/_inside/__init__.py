"""The grader's code that runs inside the sandbox, where the rest of suavez cannot be imported."""
