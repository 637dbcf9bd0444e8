"""The SQLite cache from which reads are answered. It is disposable: git has all that it holds."""
