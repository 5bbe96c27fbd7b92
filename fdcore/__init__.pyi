from .core.errors import Cancelled as Cancelled
from .core.errors import FdcoreError as FdcoreError
from .core.errors import InputError as InputError
from .core.progress import Monitor as Monitor
from .core.workers import cluster as cluster
from .core.workers import threads as threads
from .data.dataset import Dataset as Dataset
from .data.loading import load_dataset as load_dataset
from .data.readers import read_recording as read_recording
from .data.recording import Recording as Recording
from .decomposition.emd import emd as emd
from .decomposition.result import Decomposition as Decomposition
from .decomposition.vmd import vmd as vmd
from .machinery.bearing_check import check_bearing as check_bearing
from .machinery.bearings import Bearing as Bearing
from .machinery.gears import GearTrain as GearTrain
from .optimizers.search import minimize as minimize

__version__: str
