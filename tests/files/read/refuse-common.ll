; error: 3:1: a `common` global is a variable of zeros

@g = common global i32 1
