# Long files run in several parts, side by side.
