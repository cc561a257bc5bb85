; error: 3:19: this is not exactly a `float`

@g = global float 0.1
