// The work is in save.js.
