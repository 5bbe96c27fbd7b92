"""The experiments of the two papers, beside their published figures.

Where the papers are silent or cannot be followed, the protocols here do as follows.

Both papers:

- K, α and modes are chosen on each class's first window, which gives the fitness values of the
  OLGTO paper's Table 2.
- They have one operating point and one sensor. Several recordings of a class give equal shares of
  the windows, of which the early ones train, and only the first channel is used.
- Short recordings give fewer windows. Under 12 a class, the length is halved, and the result says
  so.
- The runs without leaks take as much of each recording's start as the published protocol does, so
  that both learn from about as much.

The OLGTO paper:

- It gives no settings of VMD. Its Table 2 needs τ = 1, MATLAB's stopping rule, unsorted modes and a
  tolerance of 1e-7 in the search. Modes are extracted at 1e-6.
- As published, C and γ are searched linearly, and scored on blocks of the training windows.
- CWRU's normal record was made at 48 kHz. As published, it is read at the others' rate, since Table
  2 fits the unresampled samples.
- The runs without leaks describe all modes, since no label is there to pick one. Each window's
  fittest mode is scored as a control.
- Its Figure 2 shows one run, and ours five.

The IDBO paper:

- It gives no settings of VMD. We take τ = 0, MATLAB's stopping rule, and modes by frequency.
- K is searched from 4 and not from 3, since four modes are kept and every printed optimum has at
  least four.
- It describes the choice of modes only for tuned VMD. EMD and fixed VMD give six modes, of which
  each class keeps its four of highest kurtosis.
- It also speaks of one best mode and of a kurtosis above 3, which give no table of fixed width.
- It gives no way to place a new window, so as published, t-SNE maps training and test windows
  together.
- It gives no order for its 200 and 50 windows. They are the first 40 and last 10 of each class,
  without overlap.
- Other data have other faults, so its Figure 5 takes the last four classes, and Figures 6 to 8 the
  last.

Garbled test functions take their standard forms: both papers' penalized function, and the IDBO
paper's F2 and F3. The OLGTO paper's functions are the classical ones, not those of CEC 2005.
"""
