"""What any part of the running bot may use: its clock, its faults, its log."""
