"""A drawing of a face, which is nobody's, for checking that an installation or a device works."""

from PIL import Image, ImageDraw, ImageFilter

SIDE = 256
BACKGROUND, HAIR, SKIN, SHADE, LIPS = (96, 112, 128), (48, 34, 26), (214, 166, 136), (176, 126, 102), (160, 82, 82)


def drawn_face() -> Image.Image:
    """Return a square RGB picture, with one face about 110 pixels wide in its middle."""
    picture = Image.new("RGB", (SIDE, SIDE), BACKGROUND)
    pen = ImageDraw.Draw(picture)

    def oval(x: int, y: int, half_width: int, half_height: int, colour: tuple[int, int, int]) -> None:
        pen.ellipse((x - half_width, y - half_height, x + half_width, y + half_height), colour)

    middle = SIDE // 2
    oval(middle, 200, 30, 50, SHADE)  # the neck
    oval(middle, 275, 105, 58, HAIR)  # the shoulders
    oval(middle, 100, 63, 66, HAIR)
    oval(middle, 130, 54, 72, SKIN)
    for side in (-1, 1):
        eye = middle + side * 23
        oval(eye, 112, 16, 10, SHADE)
        oval(eye, 100, 15, 3, HAIR)
        oval(eye, 114, 10, 4, (230, 224, 218))
        oval(eye, 114, 5, 5, HAIR)
    oval(middle, 146, 13, 5, SHADE)  # under the nose
    for side in (-1, 1):
        oval(middle + side * 7, 146, 3, 2, HAIR)
    oval(middle, 169, 20, 6, LIPS)
    oval(middle, 168, 20, 1, HAIR)
    return picture.filter(ImageFilter.GaussianBlur(1.5))
