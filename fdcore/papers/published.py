"""What the two papers print. These numbers are shown beside ours, and never steer a run."""

from typing import NamedTuple


class Optimum(NamedTuple):
    """A row of the OLGTO paper's Tables 2 and 6. Modes count from 1."""

    state: str
    alpha: int
    n_modes: int
    fitness: float
    mode: int


# By the variable that holds each CWRU record's drive-end signal.
BEARING_OPTIMA = {
    "X097_DE_time": Optimum("normal", 110, 10, 0.53519, 1),
    "X105_DE_time": Optimum("inner-007", 2104, 10, 0.72607, 2),
    "X118_DE_time": Optimum("ball-007", 110, 9, 0.70307, 1),
    "X130_DE_time": Optimum("outer-007", 2491, 5, 0.72564, 2),
    "X169_DE_time": Optimum("inner-014", 1989, 7, 0.75217, 1),
    "X185_DE_time": Optimum("ball-014", 1980, 10, 0.65067, 1),
    "X197_DE_time": Optimum("outer-014", 2271, 10, 0.66239, 1),
    "X209_DE_time": Optimum("inner-021", 2082, 9, 0.68290, 1),
    "X222_DE_time": Optimum("ball-021", 2372, 10, 0.68985, 1),
    "X234_DE_time": Optimum("outer-021", 2491, 10, 0.79858, 1),
}
MOTOR_OPTIMA = (
    Optimum("normal", 2054, 10, 0.65074, 1),
    Optimum("unbalance", 1176, 7, 0.67622, 1),
    Optimum("misalignment", 2319, 10, 0.65835, 1),
    Optimum("bearing", 144, 8, 0.93037, 1),
    Optimum("bowed rotor", 955, 10, 0.61136, 1),
    Optimum("broken bar", 1545, 7, 0.661504, 1),
)
# C, gamma, and the iteration that found them.
BEARING_SVMS = {
    "OLGTO-SVM": (471.6035, 747.5808, 16),
    "OLGTO-VMD-OLGTO-SVM": (20.2627, 42.4093, 3),
}
MOTOR_SVMS = {"OLGTO-VMD-OLGTO-SVM": (81.4547, 588.5758, 5)}

BEARING_ACCURACY = {
    "SVM": 29.5,
    "OLGTO-SVM": 29.75,
    "OLGTO-VMD-SVM": 94.5,
    "OLGTO-VMD-OLGTO-SVM": 99.5,
}
MOTOR_ACCURACY = {
    "OLGTO-VMD-KNN": 92.6667,
    "OLGTO-VMD-CNN-BiLSTM": 92.8958,
    "OLGTO-VMD-ELM": 95.0833,
    "OLGTO-VMD-BP": 98.125,
    "OLGTO-VMD-RF": 98.4375,
    "OLGTO-VMD-OLGTO-SVM": 98.6458,
}
GEARBOX_ACCURACY = {"EMD + t-SNE": 95.0, "VMD + t-SNE": 98.0, "IDBO-VMD + t-SNE": 100.0}

# Class, K, alpha, and the kurtosis of each mode.
GEARBOX_OPTIMA = (
    ("normal", 6, 2232, (3.25, 4.29, 3.82, 4.20, 3.49, 3.89)),
    ("breakage", 5, 648, (2.44, 2.95, 3.20, 2.89, 4.26)),
    ("pitting", 4, 476, (3.15, 3.44, 3.58, 4.41)),
    ("crack", 5, 741, (2.66, 4.13, 3.25, 4.84, 5.22)),
    ("wear", 4, 2678, (2.89, 13.95, 15.22, 8.79)),
)

# The IDBO paper's Table 2: function, method, and the best, mean and deviation of ten runs.
FUNCTION_RESULTS = (
    ("F1", "IDBO", 0, 0, 0),
    ("F1", "DBO", 2.4081e-176, 6.0809e-107, 1.9229e-106),
    ("F1", "GWO", 5.5438e-29, 6.7022e-28, 1.3445e-27),
    ("F1", "SSA", 7.1886e-100, 3.7487e-60, 1.1854e-59),
    ("F2", "IDBO", 0, 0, 0),
    ("F2", "DBO", 1.4802e-76, 1.0308e-58, 3.2597e-58),
    ("F2", "GWO", 4.9103e-17, 8.2908e-17, 2.9568e-17),
    ("F2", "SSA", 5.0108e-81, 5.4129e-32, 1.6937e-31),
    ("F3", "IDBO", 0, 3.6372e-90, 1.1299e-89),
    ("F3", "DBO", 3.2393e-76, 1.8364e-54, 5.8014e-54),
    ("F3", "GWO", 2.2534e-7, 7.4764e-7, 5.1431e-7),
    ("F3", "SSA", 2.8709e-93, 7.0487e-31, 2.2202e-30),
    ("F4", "IDBO", 0, 0, 0),
    ("F4", "DBO", 4.3236e-304, 4.1335e-210, 0),
    ("F4", "GWO", 3.0912e-53, 1.7039e-50, 3.7227e-50),
    ("F4", "SSA", 5.4264e-243, 3.8374e-124, 1.2135e-123),
    ("F5", "IDBO", 0, 0, 0),
    ("F5", "DBO", 1.2767e-162, 6.2664e-114, 1.9816e-113),
    ("F5", "GWO", 7.9735e-105, 3.5699e-100, 9.4946e-100),
    ("F5", "SSA", 6.3863e-119, 4.1615e-44, 1.316e-43),
    ("F6", "IDBO", 4.4409e-16, 4.4409e-16, 0),
    ("F6", "DBO", 4.4409e-16, 4.4409e-16, 0),
    ("F6", "GWO", 7.5051e-14, 1.0134e-13, 3.8454e-14),
    ("F6", "SSA", 4.4409e-16, 4.4409e-16, 0),
)
