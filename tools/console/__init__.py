"""The teacher's console: a page in the browser, and a relay from it to the robot."""
