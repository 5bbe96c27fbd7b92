"""Every sentence of a verdict, by the kind of its `Reason`. No code reads these back."""

_COMB = (
    "the envelope ({band}) shows {harmonics} harmonics of {frequency:.1f} Hz and {sidebands} "
    "sidebands, at a modulation depth of {depth:.0%}. The geometry gives {expected:.1f} Hz."
)
_FIT = "Lines at {frequency:.1f} Hz fit the {part}"
_CHECK_GAIN = "Check the units, the gain and that the machine was running."

SENTENCES = {
    # Answers in a few words
    "cannot tell": "Cannot tell",
    "machine stopped": "Machine stopped",
    "named": "{names}",
    "fault": "{part} fault",
    "fault on channel": "{part} fault on {channel}",
    "suspected": "Cannot tell ({part} suspected)",
    "no clear fault": "Cannot tell (no clear fault)",
    "see shafts": "Cannot tell (see the {shafts})",
    "see sidebands": "Cannot tell (the sidebands fit no shaft)",
    # Why a recording cannot be judged
    "sensor noise only": "The machine seems to be stopped, since the recording holds only the "
    "noise of the sensor and its cable.",
    "flat": "The signal is flat.",
    "too short": "The recording spans {turns:.1f} shaft turns, and the check needs {fewest}.",
    "rate too low": "At {rpm:.0f} rpm the lines need a sample rate of at least {least:.0f} Hz, "
    "and the recording has {rate:.0f} Hz.",
    "facts missing": "The fault frequencies follow from the speed.",
    # A fault's lines
    "clear lines": "The lines point to the {part}: " + _COMB,
    "moderate lines": "The {part} is worth watching: " + _COMB + " An early fault gives such "
    "lines, but so do some healthy bearings.",
    "further lines": "Weaker lines also fit the {parts}: a second fault, or sidebands of this one.",
    "faint lines": "There are lines of the {parts}, but so few or so shallow that healthy "
    "bearings show the like.",
    "no lines": "No fault frequency stands out with its harmonics or sidebands. That does not "
    "prove the bearing healthy.",
    "unexplained lines": "Something repeats at {frequency:.1f} Hz, {order:.2f} times a turn, at a "
    "modulation depth of {depth:.0%}, but no fault of this bearing does.",
    "could hide": "A fault of the {parts} could hide under a shaft or mains harmonic.",
    "rests on speed": "This rests on the given speed, because the shaft's harmonic {harmonic} is "
    "close.",
    "slower row": _FIT + ", but they belong to a row of lines {spacing:.1f} Hz apart.",
    "other speed": _FIT + " at {rpm:.0f} rpm, but the vibration suggests {other_rpm:.0f} rpm, at "
    "which they fit the {other_part}.",
    "electrical": _FIT + ", but they are those of a motor that is supplied at {supply:.1f} Hz.",
    "fixed line": _FIT + ", but they are also there at {other_rpm:.0f} rpm, and a bearing's lines "
    "move with the speed.",
    "other channel": _FIT + ", but they are strongest on {channel}. The fault is probably there, "
    "and only heard here.",
    # A bearing without geometry
    "unknown bearing": "There is a bearing fault at {order:.2f} times the speed: the envelope "
    "({band}) shows {harmonics} harmonics of {frequency:.1f} Hz, at a modulation depth of "
    "{depth:.0%}, and they are not the shaft's.",
    "without geometry: bearing": "Without the bearing's geometry, the part is unknown.",
    "without geometry: inner": "Strong sidebands at the shaft's speed point to the inner race.",
    "without geometry: outer": "A rate too low for an inner race, or the lack of sidebands, points "
    "to the outer race.",
    "shallow lines": "Something repeats at {frequency:.1f} Hz, {order:.2f} times a turn, but at a "
    "modulation depth of {depth:.0%}, which healthy machines show too.",
    "no unknown lines": "No deep lines in the envelope point to a bearing. That does not prove "
    "the bearings healthy.",
    # A speed in doubt
    "needs the speed": _FIT + " at {rpm:.0f} rpm, but that speed is in doubt.",
    "blade lines": _FIT
    + ", but so would those of {blades} blades or vanes at {other_rpm:.0f} rpm.",
    "two speeds": "The range allows two readings of the speed, {rpm:.0f} and {rival:.0f} rpm.",
    "faint shaft": "The shaft's lines are too faint to be sure of {rpm:.0f} rpm.",
    "contradicted speed": "The vibration suggests {tracked:.0f} rpm, not the {rpm:.0f} given.",
    # Rotors
    "causes": "{names:or}",
    "too high": "Abnormal (high vibration)",
    "has risen": "Abnormal (vibration has risen)",
    "over limit": "The velocity on {channel} is {velocity:.1f} mm/s, above the limit of {limit:g}.",
    "all over reference": "The velocity on {channel} has risen by {rise:.0f} dB against the "
    "reference, though not at the shaft's harmonics.",
    "over reference": "The line at {order:.3g}× the speed has risen by {rise:.0f} dB on "
    "{channel}, against the reference.",
    "rotor lines": "The lines point to {part}, and the highest of them is at {order:.3g}× the "
    "speed.",
    "axial": "The vibration along the shaft is {share:.0%} of that across it.",
    "no rotor cause": "It fits no single fault of the rotor.",
    "fits too": "They also fit {part}.",
    "no reference": "No reference has this recording's asset, channels, kind of unit and speed, "
    "so it was not compared.",
    "velocity in band": "{velocity:.2f} mm/s from {band[0]:.0f} to {band[1]:.0f} Hz, on {channel}",
    "zones": "{best} to {worst}, by the machine's size and mounting",
    # Gears
    "no mesh": "Nothing stands out at {meshes:.0f} Hz, where these teeth would mesh.",
    "mesh": "There are strong lines where these teeth would mesh, at {meshes:.0f} Hz.",
    "impacts": "Impacts repeat with each turn of the {name} ({frequency:.1f} Hz), at a "
    "modulation depth of {impact_depth:.0%}.",
    "sidebands": "The sidebands of the {name} ({frequency:.1f} Hz) stand out, at "
    "{sideband_ratio:.0%} of the mesh lines.",
    "stray sidebands": "Sidebands {spacing:.1f} Hz from the mesh reach {ratio:.0%} of it, and no "
    "shaft of these teeth turns at that speed.",
    "healthy gears too": "Damaged teeth do this, but so do some healthy gearboxes.",
    "even sidebands": "No shaft's sidebands or impacts stand out from the others'. The strongest "
    "sidebands are {ratio:.0%} of the mesh lines. Uniform wear gives none.",
    # A model's verdict
    "abnormal": "Abnormal (closest to {closest})",
    "abnormal by lines": "Abnormal ({fault})",
    "abnormal with lines": "Abnormal ({fault}, closest to {closest})",
    "by lines alone": "The answer rests on those lines alone.",
    "fits classes": "That fits {classes}.",
    "fits no class": "No class stands for that fault.",
    "other geometry": "It is from another machine: the model was trained with the {name} "
    "{trained}, and this one has {own}.",
    "other machine": "Its spectrum is unlike that of every training recording, as with another "
    "machine, another sensor or mere noise.",
    "speed unconfirmed": "The model needs the speed, and the vibration does not confirm its "
    "{rpm:.0f} rpm.",
    "assumed facts": "The model's vote and the fault lines do not agree at the speed and geometry "
    "that were assumed from the training data.",
    "unit unstated": "The model depends on the level in {unit}, and the recording states no unit.",
    "level matters": "The model depends on the level, which is {gap:.0f} dB {side} that of "
    "similar training recordings.",
    "louder than its class": "It is {gap:.0f} dB louder than any training recording of {guess}.",
    "vote against lines": "The model's own vote goes against the fault lines.",
    "signs against health": "Its windows chose {guess}, but the physical evidence casts doubt.",
    "blind at new speed": "Its windows chose {guess}, but this model has no features that hold at "
    "a speed that it was not trained at.",
    "feature risen": "The feature “{feature}” stands far above that of every training recording "
    "of {classes}, as with a fault that the model has never seen.",
    "shaft line risen": "Its line at the shaft's speed is {rise:.0f} dB higher than in training, "
    "as with an unbalance.",
    "nearer to another": "Its windows chose {guess}, but over all features it is nearest to a "
    "training recording of {nearest}.",
    "unlike its class": "Its windows chose {guess}, but its likeness to that class is "
    "{likeness:.2f}, and an answer needs {needed:.2f}.",
    "torn": "The model is torn between {guess} and {rival}.",
    "unlike healthy": "It is like the faulty training recordings, and unlike the healthy ones.",
    "unconfirmed by lines": "The model says {guess}, but the fault lines do not confirm it.",
    "unlike training": "Unlike the training data. {differences}",
    "louder": "Its level is {gap:.0f} dB above the loudest training recording. " + _CHECK_GAIN,
    "quieter": "Its level is {gap:.0f} dB below the quietest training recording. " + _CHECK_GAIN,
    "flatter spectrum": "Its spectrum is flatter, as under broadband noise: {gap:.1f} dB from the "
    "nearest training recording.",
    "other spectrum": "Its spectrum has another shape: {gap:.1f} dB from the nearest training "
    "recording.",
    "new speed": "It ran at {rpm:.0f} rpm, and training covered {low:.0f} to {high:.0f}.",
    # Where a fact came from
    "overruled": "The {name} used is {fact}.",
    "speed by shaft line": "{rpm:,.0f} rpm, estimated from the shaft's line",
    "speed by harmonics": "{rpm:,.0f} rpm, measured in the vibration",
    "speed by mesh lines": "{rpm:,.0f} rpm, measured at the mesh lines",
    "speed by tachometer": "{rpm:,.0f} rpm, by tachometer",
    "speed by run-up": "{first:,.0f} to {last:,.0f} rpm, tracked in the vibration",
    "speed by doubt": "unsure of {rpm:,.0f} rpm",
    "speed by given": "{rpm:,.0f} rpm, as given",
    # A trend: whether the machine is bad now
    "past limit": "The {indicator} is past your limit on {channels}.",
    "zone C": "It is in zone {zone}, at {velocity:.3g} mm/s on {channel}.",
    "zone D": "It is in zone D, at {velocity:.3g} mm/s on {channel}.",
    "high velocity": "At {velocity:.3g} mm/s on {channel}, few machines are fit to run for long.",
    "lines show": "The lines on {channel} point to a fault: {part}.",
    # A trend: whether it has changed
    "risen": "The {indicator} on {channel} has risen by {rise:.1f} dB.",
    "risen too": "The {indicator} on {channel} is up by {rise:.1f} dB.",
    "risen alike": "All bands on {channel} have risen alike, by up to {rise:.1f} dB.",
    "was high": "Recent recordings were abnormal on {channel}.",
    "unrepaired": "The {indicator} on {channel} is as high as before the repair.",
    "crept up": "The {indicator} on {channel} has crept up by {rise:.1f} dB, and stays there.",
    "no alarm yet": "That is not yet an alarm.",
    "now stopped": "The machine was stopped in the last recording.",
    "learning": "A change can be judged once there are {fewest} comparable recordings.",
    "limits too wide": "On {channel} it would take a rise of {margin:.0f} dB to be noticed, since "
    "the baseline scatters widely or lacks this speed.",
    "all clear": "Nothing has risen above the baseline.",
    # A trend: whether its data can be trusted
    "sensor flat": "The signal on {channel} is flat or frozen.",
    "sensor clipped": "The signal on {channel} is clipped.",
    "sensor copy": "The last recording on {channel} is a copy of an earlier one.",
    "sensor fallen": "The level on {channel} has fallen by more than a load explains.",
    "channel gone": "There has been no signal from {channel} since {name}.",
    "new condition": "The new condition {condition!r} began louder than the baseline on {channel}.",
    "often clipped": "The signal on {channel} is clipped again and again.",
    "zone unmeasured": "The ISO zone cannot be told, because the recordings have no unit.",
    "undated": "The time of {name} is unknown, so it may be the newest recording.",
    "newest unreadable": "The newest file, {name}, cannot be used. {error}",
    "clock leaps": "The dates leap from {before} to {after}.",
    "silent": "It last reported on {last}, and other machines on {newest}.",
    "alarm lost": "An alarm stood on these recordings, but other files now come first.",
    "limit unmeasured": "Your limit is on the {indicator}, which these recordings do not give.",
    # A trend: its summary and notes
    "alarm on": "Alarm on {places}",
    "state": "{state}",
    "velocity": "{velocity:.3g} mm/s RMS on {channel}, from {band[0]:.0f} to {band[1]:,.0f} Hz",
    "doubles": "The {indicator} doubles every {time}",
    "not growing": "The {indicator} is not clearly growing any further",
    "growth unknown": "It takes {fewest} recordings since the change began to tell how fast the "
    "{indicator} grows",
    "no speed": "Without the speed, a fault that was there from the start would be missed.",
    "no times": "No times were found, so the recordings are in the order of their names.",
    "some untrusted": "A channel could not be trusted in {count:,} of the recordings. The table "
    "says which, and why.",
    "some unlike": "In {count:,} of the recordings the rate or length is not the baseline's, so "
    "only their bands and velocity are compared with it.",
    "no zone": "There is no ISO zone. It needs a unit of acceleration or velocity, a speed from "
    "120 to 30,000 rpm, and recordings that span the standard's band.",
    "lines suspected": "The last recording has weak lines of the {parts}, which healthy machines "
    "can show too.",
    "unnamed": "No known fault's lines explain the alarm.",
    "unnamed for lack": "To have the fault named, give {facts}.",
}

_RECORD_AGAIN = "Record again later at the same speed and load, and compare."
_CHECK_SPEED = (
    "Check the speed and the sample rate, because if either is wrong, the lines of one part pass "
    "for another's."
)
_CHECK_TEETH = "Check the speed and the tooth counts, and that the sensor is on the gearbox."
_OTHER_SOURCES = "Look at the spectrum for a resonance, blades, a belt or a machine nearby."
_TRAIN_HERE = "Train on recordings of this machine and sensor, at this speed and load."
_INSPECT = "Inspect the machine, and add this recording to the training data under its true class."

_RAISE_RANGE = "Raise the recorder's range, and find out why the level exceeds it."
_NARROW_RANGE = "Give a narrower range of speeds, or the speed itself, or use a tachometer."

# The measurement that tells each fault of a rotor from the others.
TELLING_APART = {
    "unbalance": "An unbalance shakes across the shaft, hardly along it, and grows quickly with "
    "the speed.",
    "misalignment": "Measure along the shaft: misalignment is strong there, with opposite phases "
    "on the two sides of the coupling.",
    "looseness": "Measure above and below each bolted joint: a loose one moves differently.",
    "electrical": "Cut the power while you measure: an electrical line vanishes at once.",
    "blades": "Change the flow: the blades' lines change with it.",
}

# A reason that is not listed here may bring its own `advice`, such as that of a fault's signature.
ADVICE = {
    "without geometry: bearing": "Give its fault orders or its geometry to learn the part.",
    "shallow lines": _RECORD_AGAIN,
    "no unknown lines": _RECORD_AGAIN,
    "blade lines": "Measure the speed, since the shaft's own line does not show.",
    "two speeds": _NARROW_RANGE,
    "faint shaft": _NARROW_RANGE,
    "contradicted speed": "Check the speed and the sample rate, or give a range of speeds.",
    "no rotor cause": _OTHER_SOURCES,
    "all over reference": _OTHER_SOURCES,
    "other geometry": _TRAIN_HERE,
    "other machine": _TRAIN_HERE,
    "speed unconfirmed": "Give the speed.",
    "assumed facts": "Only this recording's own speed and geometry can settle it.",
    "unit unstated": "Give the unit, or train the robust recipe, which ignores the level.",
    "level matters": "Check the gain, and state the unit both in training and here. Or train the "
    "robust recipe, which ignores the level.",
    "louder than its class": _INSPECT,
    "feature risen": _INSPECT,
    "shaft line risen": _INSPECT,
    "unlike healthy": _INSPECT,
    "blind at new speed": _TRAIN_HERE,
    "nearer to another": _TRAIN_HERE,
    "unlike its class": _TRAIN_HERE,
    "torn": "Give a longer recording at a steady speed, or train on more recordings of both.",
    "sensor noise only": "Record again while the machine runs, and check the sensor.",
    "flat": "Check the sensor and the channel.",
    "too short": "Record {seconds:.1f} s or more for a sensitive check.",
    "rate too low": "Record at a higher sample rate.",
    "facts missing": "Give the speed, or a range that holds it, to see physical evidence.",
    "moderate lines": _RECORD_AGAIN,
    "faint lines": _RECORD_AGAIN,
    "no lines": _RECORD_AGAIN,
    "unexplained lines": "Check the speed, the sample rate and the bearing type, and look at "
    "other bearings and at the drive.",
    "slower row": _CHECK_SPEED,
    "other speed": _CHECK_SPEED,
    "electrical": "Electrical lines vanish at once when the power is cut, and a bearing's do not.",
    "fixed line": "Check the speeds given, and look at the drive and at machines nearby.",
    "no mesh": _CHECK_TEETH,
    "stray sidebands": _CHECK_TEETH,
    "healthy gears too": _RECORD_AGAIN,
    "even sidebands": _RECORD_AGAIN,
    # A trend
    "past limit": "Act on your limit.",
    "zone C": "In zone C the machine should run only until it can be repaired.",
    "zone D": "In zone D the vibration itself does harm, so stop the machine as soon as you can.",
    "risen": "Inspect the machine near {channel}.",
    "risen alike": "Check the load, the sensor and the unit, then the machine near {channel}.",
    "was high": "Look at the recent recordings on {channel}.",
    "crept up": "Inspect the machine near {channel}. If it is sound, choose a later baseline.",
    "unrepaired": "Check the repair. If the machine is sound, choose a baseline after it.",
    "no alarm yet": "Record again as soon as you can.",
    "now stopped": "Record it when it next runs.",
    "high velocity": "Give the machine's ISO class, and look for the cause.",
    "limits too wide": "If that lasts, choose a baseline that is sound and has this speed.",
    "learning": "Record more.",
    "all clear": "Keep recording as before.",
    "sensor flat": "Check the sensor and the cable of {channel}.",
    "sensor clipped": _RAISE_RANGE,
    "often clipped": _RAISE_RANGE,
    "zone unmeasured": "Give the unit.",
    "undated": "Name it as the others are named, or remove it.",
    "sensor copy": "Check that the recorder still records.",
    "sensor fallen": "Check the mounting, gain and unit of {channel}. After a repair or a new "
    "sensor, give the date as a repair.",
    "channel gone": "Restore the channel or its name, or give the date of its removal as a repair.",
    "new condition": "Correct the condition's name, or choose a baseline that takes it in if the "
    "machine is sound.",
    "newest unreadable": "Repair or remove that file.",
    "clock leaps": "Check the recorder's clock, and correct those dates.",
    "silent": "Check its recorder, or record it again.",
    "alarm lost": "Restore the oldest files and any wrong dates, or give the date of a repair, or "
    "choose a baseline.",
    "limit unmeasured": "Give the unit, or put the limit on another indicator.",
}

# What a batch's recordings of each status mean, the most urgent first.
HEADLINES = {
    "fault": "A fault was found in {share}. Plan an inspection. ({names})",
    "abnormal": "The machine is not healthy in {share}. Plan an inspection. ({names})",
    "watch": "A fault is suspected in {share}. Record again soon, and compare. ({names})",
    "unknown": "Cannot tell for {share}. {advice}",
    "stopped": "The machine was stopped in {share}. Record again while it runs.",
    "classified": "The model names a class for {share}. ({names})",
    "no lines": "No clear fault shows in {share}, which is no proof of health.",
    "healthy": "The machine looks healthy in {share}.",
    "error": "An error left {share} unjudged: {names}.",
}
