; error: 3:1: a global that no other module sees has no visibility

@g = private hidden global i32 1
