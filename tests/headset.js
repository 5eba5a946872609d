// Runs before the page, after iwer. Frames come only when a test steps them, on a clock of their own.
(() => {
  const device = new IWER.XRDevice(IWER.metaQuest3, { ipd: 0 });
  device.installRuntime({ forceInstall: true });
  // A test sets `blind` to have hands without poses, and `guessing` to have controllers with guessed ones.
  const rig = (window.rig = { device, now: 0, drawing: false, blind: false, guessing: true, sample: null, tones: [] });

  let waiting = [];
  window.requestAnimationFrame = (callback) => waiting.push(callback);
  window.cancelAnimationFrame = () => {};
  performance.now = () => rig.now;

  const wrap = ({ prototype }, name, around) => {
    const original = prototype[name];
    prototype[name] = function (...values) {
      return around(() => original.apply(this, values), this, ...values);
    };
  };
  // Rendering in software is slow, so it is done only for pictures. iwer's queries would each wait for the GPU process.
  for (const name of ["drawElements", "clear"]) wrap(WebGL2RenderingContext, name, (draw) => rig.drawing && draw());
  const answers = new Map();
  wrap(
    WebGL2RenderingContext,
    "getParameter",
    (ask, _, what) => answers.get(what) ?? answers.set(what, ask()).get(what),
  );
  wrap(XRSession, "requestReferenceSpace", async (request) => (rig.space = await request()));
  wrap(XRFrame, "getJointPose", (find) => (rig.blind ? null : find()));
  wrap(XRFrame, "getPose", (find) => {
    const pose = find();
    return pose && { transform: pose.transform, emulatedPosition: rig.guessing };
  });
  wrap(OscillatorNode, "start", (start, oscillator) => rig.tones.push(oscillator.frequency.value) && start());
  wrap(WebSocket, "send", (send, socket, text) => {
    rig.socket = socket;
    if (text.includes('"sample"')) rig.sample = JSON.parse(text);
    send();
  });

  rig.step = async (milliseconds) => {
    rig.now += milliseconds;
    for (const callback of waiting.splice(0)) callback(rig.now);
    await scheduler.postTask(() => {}); // let messages in
  };

  rig.run = async (seconds) => {
    for (let frame = 0; frame < seconds * 50; frame++) await rig.step(20);
  };

  rig.play = async (recording) => {
    const player = device.createActionPlayer(rig.space, recording);
    const start = rig.now + 11 - recording.frames[0][0];
    for (const [index, [time]] of recording.frames.entries()) {
      rig.now = start + time;
      player.stepFrames(index ? 1 : 0);
      if (!index) player.applyFrameAtPointer(0);
      await rig.step(0);
    }
  };

  rig.picture = () => {
    rig.drawing = true;
    rig.step(0); // not awaited: the canvas is cleared once it has been shown
    rig.drawing = false;
    return device.appCanvas.toDataURL();
  };
})();
