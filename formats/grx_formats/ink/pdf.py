"""Scans and drawings in PDF files, through PDFium."""

import math
import threading
from pathlib import Path
from typing import Any

from grx import Format, GrxError, Ink, limits

_PDFIUM = threading.Lock()  # the library is not safe for threads
_DRAWN_SCALE = 200 / 72  # pixels a point, for a page that is no scan
_SCAN_SHARE = 0.25  # of its page, which a scan covers at least
_LEAST_SIDE = 400  # pixels, for a small drawing


class Pdf(Format):
    """PDF files. Each page is one graph, and a scan is read at its own resolution."""

    def read(self, path: Path) -> list[Ink]:
        import pypdfium2

        inks, pixels = [], 0
        with _PDFIUM:
            try:
                document = pypdfium2.PdfDocument(path.read_bytes())
                try:
                    document.init_forms()
                    pages = [(page, _scale(page)) for page in document]
                    for page, scale in pages:
                        pixels += math.prod(math.ceil(side * scale) for side in page.get_size())
                    limits.require_within(pixels, limits.PIXELS, "pixels")
                    for page, scale in pages:
                        bitmap = page.render(scale, grayscale=True)
                        inks.append(Ink.from_pillow(bitmap.to_pil()))
                        bitmap.close()
                finally:
                    document.close()
            except (pypdfium2.PdfiumError, ValueError) as error:
                raise GrxError(f"the PDF is damaged, or needs a password ({error})") from error
        return inks


def _scale(page: Any) -> float:
    """The pixels a point of the page's finest scan."""
    from pypdfium2.raw import FPDF_PAGEOBJ_IMAGE

    scales = []
    for image in page.get_objects([FPDF_PAGEOBJ_IMAGE], max_depth=1):
        left, bottom, right, top = image.get_bounds()
        area, pixels = (right - left) * (top - bottom), math.prod(image.get_px_size())
        limits.require_within(pixels, limits.PIXELS, "pixels")
        if area > _SCAN_SHARE * math.prod(page.get_size()):
            scales.append(math.sqrt(pixels / area) * (1 - 1e-6))  # sizes are rounded up
    return max(scales, default=max(_DRAWN_SCALE, _LEAST_SIDE / max(*page.get_size(), 1)))
