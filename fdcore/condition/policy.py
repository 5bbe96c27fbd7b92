"""Every threshold that decides a verdict, with how it was set.

- *Chosen* ones state a risk or a margin, and were not fitted to any recording.
- *Physical* ones follow from how machines and sensors work.
- *Measured* ones were set on real recordings. `python -m benchmarks thresholds` sets each again
  with one rig left out at a time, and scores it on that rig.
"""

# A fault's lines

# Chosen: the chance that noise gives a fault's comb anywhere in the search.
FALSE_ALARM = 1e-4
# Chosen: the chance that noise gives any one line of a comb.
LINE_CHANCE = 1e-3
# Physical: rolling elements slip by 1 to 2%, which moves their lines.
SLIP = 0.02
# Measured: a healthy bearing modulates its noise as the elements pass through the load, and a long
# recording proves any modulation. So only lines of this depth name a fault. It holds where all of
# a comb's harmonics show. Fewer need more depth in proportion, and sidebands count as further ones.
CLEAR_DEPTH = 0.24
# Chosen: from half that depth a fault is suspected.
SUSPECT_DEPTH = CLEAR_DEPTH / 2
# Chosen: tones beat in a band that is not prewhitened, so its depths count for this much.
UNWHITENED_SHARE = 0.5
# Chosen: a line belongs to a slower row if the rest of that row is this high on average.
EVEN_ROW = 0.75
# Chosen: the same for the lines below it, where the speed is in doubt.
SLOWER_ROW = 0.5
# Chosen: a line is a by-product if an unexplained line near it is this many times as high.
OVERSHADOWED = 1.5
# Chosen: a peak this many times the usual one is a stray knock.
STRAY_KNOCK = 3.0
# Physical: an induction motor runs at most this far behind its field.
MOTOR_SLIP = 0.06
# Chosen: how far off a given speed may be, as a factor. Half or twice is a common mistake.
WORST_SPEED = 2.2
# Chosen: another speed fits better if its harmonics lead by this much, the kth counting 1/k.
SPEED_LEAD = 0.75
# Physical: blades give a tone with this share of the low band's level, and impacts far less.
TONE_SHARE = 0.4
# Chosen: a line has not moved with the speed if it keeps this share of its depth.
KEPT_DEPTH = 0.5

# A bearing without geometry

# Physical: a bearing has at least six elements, and a race is seldom struck more often a turn.
BEARING_ORDERS = 2.2, 13.0
# Physical: with seven elements or more, the outer race's order is above the first of these and the
# inner race's above the second.
LOWEST_OUTER, LOWEST_INNER = 2.7, 4.2
# Physical: the cage turns at this share of the shaft's speed.
CAGE_ORDERS = 0.35, 0.47
# Measured: a flaw that turns has sidebands above the second share of its line, and one that stands
# still has them below the first. Between the two, the part stays unknown.
NO_SIDEBANDS, STRONG_SIDEBANDS = 0.06, 0.2

# Rotors

# Physical: above so many mm/s, ISO 20816-3 finds all but the largest soft-mounted machines unfit.
VELOCITY_LIMIT = 4.5
# Chosen: a line has risen once it has doubled, and is three scatters above the references'.
RISEN_DB = 6.0
# Chosen: the risen lines must reach this share of the velocity of all the reference's lines.
LEAST_RISE = 0.7
# Chosen: a reference's speed may differ by this share, which moves an unbalance by 2.5 dB.
REFERENCE_SPEEDS = 0.1
# Chosen: a cause must account for this share of the velocity, and a second for this of the first.
EXPLAINED, SECOND_CAUSE = 0.5, 0.75
# Physical: an unbalance pulls across the shaft, and gives less than this share along it.
AXIAL_SHARE = 0.5

# Gears

# Chosen: gears are never mounted quite true, so weaker sidebands are not reported.
LEAST_SIDEBANDS = 0.1
# Chosen: a lightly loaded gearbox has sidebands of every shaft, so some must lead by this factor.
SIDEBAND_LEAD = 1.5
# Chosen: any machine has many shaft harmonics, so a mesh line must be the highest within this
# share of its frequency.
MESH_NEIGHBOURHOOD = 0.2

# A trend

# Chosen: the chance that a healthy recording is past any limit on a channel, which sets the limits.
HEALTHY_CHANCE = 0.05
# Chosen: the share of a faulty machine's recordings that the test expects to be past a limit.
FAULTY_CHANCE = 0.5
# Chosen: the log10 of the odds that raise an alarm. By Lorden's bound, a false one then takes at
# least 1,000 recordings on average.
ALARM_EVIDENCE = 3
# Chosen: a level this many dB past its limit, or ten times it, needs only one more to alarm.
GRAVE_DB = 20.0
# Physical: mounting and temperature move levels a little, so it takes twice the power to be a rise.
LEAST_RISE_DB = 3.0
# Chosen: twice or half the level is a loose sensor if it falls, and wear if it never comes back.
LARGE_CHANGE_DB = 6.0
# Chosen: so many recordings outlast a spell of high load, and suffice for a condition's baseline.
SUSTAINED = 10
# Chosen: so many recordings start a baseline, and the next is judged by them.
UNJUDGED = 4
# Chosen: the fraction that is winsorised at each end of a baseline.
WINSORISED = 0.15
# Measured: the bands of the IMS and FEMTO baselines scatter by about this much. It only steadies
# the first limits.
TYPICAL_SCATTER_DB = 1.0
# Physical: levels follow the speed and the load about one for one, give or take these.
SPEED_DOUBT, LOAD_DOUBT = 1.0, 0.3
# Physical: the acceleration from an unbalance rises with up to the fourth power of the speed.
STEEPEST_POWER = 4.0
# Chosen: a baseline or a class must learn a speed that differs by more than this share.
NEAR_SPEED = 0.2
# Chosen: a machine is silent once it has missed so many readings, and so many days have passed.
MISSED_READINGS, SILENT_DAYS = 3, 30
# Chosen: no machine is watched at intervals of so many years.
CLOCK_LEAP_YEARS = 5

# A stopped machine

# Physical: load and speed change a machine's level by a few times, and stopping by far more.
STOPPED_SHARE = 0.1
# Physical: a sensor's own noise is flat to within so many dB. A shaken structure has resonances.
FLAT_DB = 4.0
# Physical: so few distinct values are the last three bits of the converter.
FEWEST_LEVELS = 8
# Chosen: a running machine drowns mains hum, whose amplitude is then far below this share of RMS.
LOUD_HUM = 1 / 3
# Chosen: hum has weak by-products, so lines under this share of the highest are passed over.
WEAK_LINE = 0.25

# A model's vote

# Measured: two spectra of one machine differ by at most so many dB RMS, times the square of the
# likeness of their resonances.
MOVED_DB = 7.0
# Chosen: a spectrum whose bands differ by less than this, in dB RMS, has not changed.
SHAPE_MARGIN_DB = 2.0
# Physical: a change of load stays within a factor of two in level, and a change of unit does not.
SAME_LEVEL_DB = 6.0
# Chosen: speeds within this share count as one, in a model and in a baseline.
SAME_SPEED = 0.05
# Measured: a recording must be like its class by this share of what is typical in training.
LIKENESS_SHARE = 0.63
# Chosen: that typical likeness, for a model that has seen each class at one condition only.
# The rigs that have several give 0.5 to 0.85.
USUAL_LIKENESS = 0.6
# Measured: the share of windows that chose otherwise is taken this many times from the likeness.
DISSENT_COST = 2.0
# Chosen: a fault may begin during a recording, so a healthy class allows no run of other votes
# that is longer than this share of the windows.
HEALTHY_DISSENT = 0.1
# Measured: load and speed lower some features as they raise others, but damage only adds. So a
# healthy machine's greatest rise is at most the first of these times its greatest fall. From the
# second, it is abnormal.
HEALTHY_RISE, ABNORMAL_RISE = 1.8, 2.5
# Chosen: chance alone gives a fall of this many scatters.
CHANCE_FALL = 2.0
