; error: 3:1: this type contains itself

%list = type { i8, %list }
