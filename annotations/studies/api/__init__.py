"""The REST routes of studies. No name or id that a participant came with is given by any of them."""
