"""The readers that `reading.py` compares. Each writes a text file for each PDF of a folder.

python benchmarks/readers.py READER PDFS OUT
"""

import re
import subprocess
import sys
import tempfile
from pathlib import Path


def pdfplumber_words(path):
    import pdfplumber

    with pdfplumber.open(path) as pdf:
        return " ".join(word["text"] for page in pdf.pages for word in page.extract_words())


def deepform_chain(path):
    import pdf2image
    import pytesseract

    texts = []
    for image in pdf2image.convert_from_path(path, dpi=200):
        try:
            degrees = int(re.search(r"Rotate: (\d+)", pytesseract.image_to_osd(image))[1])
        except pytesseract.TesseractError:  # too few letters to tell
            degrees = 0
        texts.append(pytesseract.image_to_string(image.rotate(-degrees, expand=True)))
    return "\n".join(texts)


def ocrmypdf(path):
    import pypdfium2

    has_text = any(page.get_textpage().count_chars() for page in pypdfium2.PdfDocument(path))
    with tempfile.TemporaryDirectory() as scratch:
        text = Path(scratch, "text.txt")
        command = [sys.executable, "-m", "ocrmypdf", "--rotate-pages", "--deskew", "--jobs", "1"]
        command += ["--force-ocr"] if has_text else []  # it would refuse the file
        subprocess.run([*command, "--sidecar", text, path, Path(scratch, "out.pdf")], check=True)
        return text.read_text()


def ours(path):
    from deepform_dagster.reading.pdf import read_pdf

    return " ".join(word for page in read_pdf(path.read_bytes()) for word in page.words)


READERS = {read.__name__: read for read in (pdfplumber_words, deepform_chain, ocrmypdf, ours)}

if __name__ == "__main__":
    name, pdfs, out = sys.argv[1:]
    for pdf_path in sorted(Path(pdfs).iterdir()):
        Path(out, f"{pdf_path.stem}.txt").write_text(READERS[name](pdf_path))
