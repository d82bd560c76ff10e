"""Run by the Python of an environment with 3DFin: python run_3dfin.py SCAN FOLDER

Does what `3DFin cli --normalize --export_txt` does with the default settings, but without Qt.
A scan with "normalized" in its name has its heights in the field Z0.
"""

import sys
from pathlib import Path

from three_d_fin.processing.configuration import FinConfiguration, MiscParameters
from three_d_fin.processing.standalone_processing import StandaloneLASProcessing

misc = MiscParameters(
    is_normalized="normalized" in sys.argv[1],
    export_txt=True,
    input_file=Path(sys.argv[1]),
    output_dir=Path(sys.argv[2]),
)
StandaloneLASProcessing(FinConfiguration(misc=misc)).process()
