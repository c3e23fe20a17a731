"""What the recognizer reads and writes: shared by its training and its use."""

import string

HEIGHT = 24  # pixels; phrases are scaled to this and laid end to end in a strip
STRIDE = 4  # a strip's width is a multiple of this
FRAME = 2  # pixels for each output: room for both narrow letters of an "ll" and a break between
GAP = 8  # pixels between phrases
GAP_SHADE = 128  # gray, so that a gap is never taken for a wide space
# Output 0 means "no new character". The last two outputs are not characters: they say where the
# tops of capitals and the baseline lie, as fractions of HEIGHT.
ALPHABET = "\0 " + string.digits + string.ascii_letters + "!\"#$%&'()*+,-./:;<=>?@[]_"
