"""Images in a notebook (outputs, attachments and data URIs pasted into Markdown) as data URIs."""

import base64
import re

IMAGE_TYPES = ("image/png", "image/jpeg", "image/gif", "image/webp", "image/svg+xml")
BASE64 = re.compile(r"[A-Za-z0-9+/=]+")
DATA_URI = re.compile(r"data:image/[\w.+-]+(?:;[\w=-]+)*;base64,[A-Za-z0-9+/=]+")
# The usual way to resize a pasted image. Only its `src` is kept.
IMG_TAG = re.compile(r"""(?i)<img\s[^<>]*?src=(["'])(attachment:[^<>"']+)\1[^<>]*>""")


def get_image_uri(bundle: object) -> str | None:
    """Return the data URI of the first image in a MIME bundle, which may be malformed."""
    if not isinstance(bundle, dict):
        return None
    for mime_type in IMAGE_TYPES:
        value = bundle.get(mime_type, "")
        content = "".join(map(str, value)) if isinstance(value, list) else str(value)
        if mime_type == "image/svg+xml" and "<svg" in content:  # nbformat stores SVG as text.
            content = base64.b64encode(content.encode(errors="replace")).decode()
        if BASE64.fullmatch(content := "".join(content.split())):
            return f"data:{mime_type};base64,{content}"
    return None


def extract_images(markdown: str) -> tuple[str, dict[str, str]]:
    """Replace each data URI with an attachment reference. Return the text and the URIs by name."""
    images: dict[str, str] = {}

    def store_image(match: re.Match[str]) -> str:
        images[name := f"pasted-image-{len(images) + 1}"] = match[0]
        return f"attachment:{name}"

    return IMG_TAG.sub(r"![](<\2>)", DATA_URI.sub(store_image, markdown)), images
