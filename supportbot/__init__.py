"""The deliberately imperfect bots that the demo suites test."""
