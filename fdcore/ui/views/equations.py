"""What the pages keep behind "How it is calculated"."""

import inspect
import re
from collections.abc import Iterable

from fdcore.decomposition.table import DECOMPOSITIONS
from fdcore.ui.messages import literal

VMD = r"""
VMD looks for $K$ modes $u_k$ that add up to the signal $x$ and are each narrow around a centre
frequency $f_k$. A sweep filters what the other modes leave, then moves the centre to the middle
of the mode's power:

$$
\hat u_k = \frac{\hat x - \sum_{i \ne k} \hat u_i + \hat\lambda/2}{1 + \alpha (f - f_k)^2}
\qquad
f_k = \frac{\sum_f f\,|\hat u_k(f)|^2}{\sum_f |\hat u_k(f)|^2}
$$

Frequencies count in cycles a sample, so a larger $\alpha$ gives narrower modes. After each sweep
$\hat\lambda$ grows by $\tau(\hat x - \sum_k \hat u_k)$; at $\tau = 0$ the residual keeps the noise.
"""

MODES = r"""
Kurtosis is $\overline{(u - \bar u)^4} \,/\, \overline{(u - \bar u)^2}^{\,2}$: 1.5 for a tone, 3 for
Gaussian noise, and more for impacts. Energy is $\sum u^2 / \sum x^2$. Modes overlap in frequency,
so their shares need not add up to 100%.
"""

ENVELOPE = r"""
The envelope of a mode $u$ is $e = |u + i\,\mathcal H u|$, where $\mathcal H$ is the Hilbert
transform. The picture is the amplitude spectrum of $e - \bar e$. Lines are $1/T$ apart for a
piece of $T$ seconds, so a longer piece separates them better.
"""

FITNESS = {
    "pe_mi": r"""
A mode's fitness is its permutation entropy over its normalised mutual information with the
window $x$. It is low for an orderly mode that says much about the window:

$$
F = \operatorname*{mean}_{x}\ \min_k \frac{\mathrm{PE}(u_k)}{\mathrm{MI}(u_k; x)}
$$
""",
    "envelope_entropy": r"""
A mode's fitness is the entropy of its envelope $e_k$. It is low for sparse impacts:

$$
F = \operatorname*{mean}_{x}\ \min_k \Big(-\sum_t q_t \ln q_t\Big),
\qquad q_t = \frac{e_k(t)}{\sum_s e_k(s)}
$$
""",
    "kurtosis": r"""
A mode's fitness is minus its kurtosis, so it is low for an impulsive mode:

$$
F = \operatorname*{mean}_{x}\ \min_k \big(-\operatorname{kurtosis}(u_k)\big)
$$
""",
    "fault_lines": """
A mode's fitness is minus the height, in dB, of the bearing's strongest fault line above the
background of the mode's envelope spectrum. The best mode of each window counts.
""",
}

FITNESS_WINDOWS = """
The mean is over an equal, seeded number of training windows $x$ from each class. A low fitness
does not promise a high accuracy: the Pipeline page measures that.
"""

SVM = r"""
The SVM compares windows by $k(x, y) = \exp(-\gamma\,\|x - y\|^2)$ on features scaled to
$[0, 1]$, and $C$ is the price of a training window on the wrong side of the margin.

$$
L(C, \gamma) = \operatorname*{mean}_{\text{classes}} \frac{\text{windows missed}}{\text{windows}}
+ \varepsilon \cdot \text{hinge loss}
$$

Misses are counted by cross-validation inside the training side, on folds that share no sample.
The hinge term only breaks ties: it weighs less than half of one miss.
"""

RANKING = r"""
Each feature's values are replaced by their ranks $r$. With $n_c$ windows in class $c$,

$$
\text{separation} = \frac{\sum_c n_c (\bar r_c - \bar r)^2}{\sum_i (r_i - \bar r)^2}
$$

This is the Kruskal–Wallis $H$ over $n - 1$. It is 0 where classes do not differ, and
$1 - 1/c^2$ for $c$ equally large classes that do not overlap. ANOVA's $F$ uses the values
themselves, and so follows outliers. Features that are weak alone may be strong together.
"""

MAPS = r"""
Features are scaled to $[0, 1]$, and no map sees the classes.

- **t-SNE** minimises $\sum p_{ij} \ln(p_{ij}/q_{ij})$, where $p$ says how near two windows are
  and $q_{ij} \propto (1 + \|y_i - y_j\|^2)^{-1}$ how near their points are. Gaps between clusters
  and their sizes mean little.
- **PCA** projects on the two directions of greatest variance.
- **LLE** minimises $\sum_i \|y_i - \sum_j w_{ij} y_j\|^2$, with the weights that rebuild each
  window from its neighbours. Groups that have no neighbour outside shrink to points.

The silhouette is the mean of $(b - a)/\max(a, b)$, where $a$ is a point's mean distance to its
own class and $b$ to the nearest other. It is 1 for tight, separate classes and about 0 for mixed.
"""

RACE = r"""
Every optimizer runs once on each of the same seeds. A curve is the median over those trials of
the best value so far, less the function's true minimum.

Within a trial the optimizers are ranked, with an error below 1e-8 counted as 0, and the lowest
mean rank leads. $p$ is from a two-sided
Wilcoxon rank-sum test against the leader, with Holm's correction over all pairs.

Some optimizers try two or three candidates a member in each iteration, so equal iterations give
them more evaluations. Shifting replaces $f(x)$ by $f(x - s)$, which moves the optimum off the
centre and off the diagonal, and changes nothing else.
"""

SUITE = """
On each function, the optimizers are ranked by their mean error over the trials, and an error below
1e-8 counts as 0. The lowest mean rank leads. Wins, ties and losses count the functions on which a
rank-sum test finds an optimizer better than the leader, alike or worse. *p* is from a Wilcoxon
signed-rank test over the functions, with Holm's correction over all pairs.
"""

PROTOCOLS = r"""
$$
\text{accuracy} = \frac{\text{test windows given their true class}}{\text{test windows}}
$$

A paper's protocol lets test windows, or their labels, take part in steps such as choosing K and α
or drawing the t-SNE map. That cannot be done for a new recording, whose label is unknown. The run
without leaks splits first, and fits everything on the training side. The notes under the table say
where this run departs from the paper, and the Leaks view measures each leak alone.
"""

SYMBOLS = """
U is a uniform and N a normal random number, and s the share of the iterations that have passed.
"""


def of_methods(names: Iterable[str]) -> str:
    """Explain each decomposition: VMD by its equations, and the others by their docstrings."""
    texts = []
    for name in dict.fromkeys(names):
        method = DECOMPOSITIONS[name]
        words = re.split(r"Args:|Example:|>>>", inspect.getdoc(method.run) or "")[0]
        texts.append(
            VMD if name == "vmd" else f"**{method.title}.** {literal(words.replace('`', ''))}"
        )
    return "\n\n".join([*texts, MODES])
