# chars in shorter pieces: attention's time and memory grow with the square of a piece's length.
defaults: [chars, _self_]

piece_length: 128
