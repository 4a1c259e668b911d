# RGB from the planes of a JPEG, with the bytes of libjpeg's fancy upsampling and colour conversion.
const across = 2  # pixels for each sample of chroma: 1 and 1, 2 and 1, or 2 and 2
const down = 2
# The planes are in rows of blocks, and may reach past the picture.
input luma: u8[luma_rows, 8, luma_width]
input cb: u8[chroma_rows, 8, chroma_width]
input cr: u8[chroma_rows, 8, chroma_width]
input height: i32 in 1..65535
input width: i32 in 1..65535

cb_plane(y, x) = i16(cb(y / 8, y % 8, clamp(x, 0, (width - 1) / across)))
cr_plane(y, x) = i16(cr(y / 8, y % 8, clamp(x, 0, (width - 1) / across)))

# Each way, a pixel takes three parts of the nearest sample and one of the next nearest.
cb_tall(y, x) = select(down == 1, 4 * cb_plane(y, x), 3 * cb_plane(y / 2, x) +
    cb_plane(clamp((y - 1) / 2 + y % 2, 0, (height - 1) / 2), x))
cr_tall(y, x) = select(down == 1, 4 * cr_plane(y, x), 3 * cr_plane(y / 2, x) +
    cr_plane(clamp((y - 1) / 2 + y % 2, 0, (height - 1) / 2), x))

# Halves are rounded up and down by turns.
bias(x) = select(down == 1, 4 + 4 * i16(x % 2), 8 - i16(x % 2)) - (128 << 4)
u(y, x) = select(across == 1, i16(cb(y / 8, y % 8, x)) - 128,
    (3 * cb_tall(y, x / 2) + cb_tall(y, (x - 1) / 2 + x % 2) + bias(x)) >> 4)
v(y, x) = select(across == 1, i16(cr(y / 8, y % 8, x)) - 128,
    (3 * cr_tall(y, x / 2) + cr_tall(y, (x - 1) / 2 + x % 2) + bias(x)) >> 4)

output out(y < height, x < width, c < 3) = u8(clamp(i32(luma(y / 8, y % 8, x)) + ((32768 +
    select(c == 0, 91881 * i32(v(y, x)),
    select(c == 1, -22554 * i32(u(y, x)) - 46802 * i32(v(y, x)), 116130 * i32(u(y, x))))) >> 16),
    0, 255))
