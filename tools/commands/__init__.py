"""One module per `pacenote` command, each with `configure` and `run`."""
