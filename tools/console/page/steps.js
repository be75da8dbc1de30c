// All that the guide can say. `guide.js` picks the step.

export const STAGES = ["Show it", "Let it try", "Coach it"];

export const ASKING = -1; // not a stage: the robot wants help, however far the teaching has come

// A stage, a title and a text in which [K] is a key.
export const STEPS = {
  empty: [
    0,
    "It knows nothing yet",
    "Drive it for half a minute and it learns from you. Press [M] to begin.",
  ],
  wheels: [0, "Show it how", "Hold [↑] to go. Tap [←] [→] to steer. Let go to stop."],
  limbs: [0, "Show it how", "Move it with the keys or sliders in the Drive tab."],
  bends: [0, "Show it some bends", "Keep going. It learns to steer only where you steer."],
  notLearning: [0, "It is not learning from this", "Press [L] to teach as you drive."],
  more: [0, "Show it a little more", "Press [M] to carry on. All you have shown so far is kept."],
  enough: [0, "That is enough to try", "Press [P] to let it drive from here."],
  again: [0, "Show it the hard part", "Drive on past it, then press [P] to let it go on."],
  practise: [1, "See what it has learned", "Press [P] and it drives by itself."],
  watching: [
    1,
    "It is driving by itself",
    "Tap [T] at anything you dislike. Hold [↑] and steer to take over. [Space] stops it.",
  ],
  takeover: [1, "You have taken over", "Drive past the hard part, then press [P] to hand back."],
  unsure: [
    ASKING,
    "It is unsure here. Show it how.",
    "Take over with the driving keys, drive it through, then press [P] to hand back.",
  ],
  lost: [
    ASKING,
    "It needs a demonstration",
    "It stopped, as it has seen nothing like this. Press [M] and drive it through, then [P].",
  ],
  blocked: [
    ASKING,
    "Something is in the way",
    "Its laser saw something too near, so it stopped. Clear the way, or press [M] and back off or turn.",
  ],
  route: [0, "Drive the route once", "Hold [↑] and steer with [←] [→]. Press [Space] at its end."],
  noRoute: [0, "It has no route yet", "Press [M] and drive it once, from the start mark."],
  routeEnd: [
    1,
    "It is at the end of the route",
    "Press [L] so that it does not learn, then [M], and drive it back to the start.",
  ],
  goBack: [1, "It is at the end of the route", "Press [M] and drive it back to the start."],
  toStart: [1, "Take it to the start", "Face it along the route, then press [P] to let it drive."],
  goal: [0, "Drive it to the goal", "Hold [↑] and steer with [←] [→]. Stop on it, facing its way."],
  atGoal: [1, "It is at the goal", "Set another. Then press [M] to show it, or [P] to let it try."],
  lap: [2, "It drove a whole lap", "Now make it quicker: drag along a straight and choose Faster."],
  coach: [
    2,
    "Coach it",
    "Drag along its path to select a stretch, or press [N] for a suggested one. [M] shows it again.",
  ],
  choose: [
    2,
    "Say what should change",
    "Choose advice on the right, or press [P] to let it try again.",
  ],
  wasGoal: [
    2,
    "Check the goal",
    "It learns this stretch as the way to the purple mark. Press [Enter] to teach it.",
  ],
  check: [2, "Check the change", "The plots show it in purple. Press [Enter] to teach it."],
};
