"""Which samples come from one patient."""

import pandas as pd

TCGA_PATIENT = r"^(TCGA-\w{2}-\w{4})(?:-|$)"


def patient_names(sheet: pd.DataFrame) -> pd.Series:
    """The sheet's patient, or else the one in a TCGA barcode, or else the sample's own name."""
    samples = sheet.index.to_series().astype("str")
    names = samples.str.upper().str.extract(TCGA_PATIENT, expand=False).fillna(samples)
    if "patient" in sheet:
        names = sheet["patient"].astype("str").replace("", None).fillna(names)
    return names
