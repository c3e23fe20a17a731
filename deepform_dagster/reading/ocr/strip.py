"""What the recogniser reads and writes: shared by its training and its use."""

import string

HEIGHT = 24  # pixels; phrases are scaled to this and laid end to end in a strip
FRAME = 4  # pixels of strip for each output
GAP = 12  # pixels of white between phrases
# Output 0 means "no new character". The last two outputs are not characters: they say where the
# tops of capitals and the baseline lie, as fractions of HEIGHT.
ALPHABET = "\0 " + string.digits + string.ascii_letters + "!\"#$%&'()*+,-./:;<=>?@[]_"
