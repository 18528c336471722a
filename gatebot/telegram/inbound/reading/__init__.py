"""Reading an update, and the words in it. Nothing here touches the record."""
