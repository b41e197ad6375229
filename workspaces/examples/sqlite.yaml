# SQLite. Copy this file up into workspaces/ to use it.
name: music
database:
  # Three slashes, then a path that starts at this file. An absolute path makes it four.
  url: sqlite:///../data/music.db
