# Draws a scene into a texture, blurs it in two passes, and shows the two side by side.
# `wavelane run` saves one frame. `wavelane view` animates it in a window.
resources:
  scene: {format: R8G8B8A8_UNORM, size: [1280, 720], window: 1}
  across: {like: scene}
  blurred: {like: scene}
  picture: {like: scene}
set: {gTime: 2.7, gMouse: [0, 0, 0, 0]}
steps:
  - {shader: scene.hlsl, dispatch: Draw, threads: scene, bind: {gScene: scene}}
  - {shader: blur.hlsl, dispatch: Horizontal, threads: scene, bind: {gInput: scene, gOutput: across}}
  - {shader: blur.hlsl, dispatch: Vertical, threads: scene, bind: {gInput: across, gOutput: blurred}}
  - {shader: compare.hlsl, dispatch: Compare, threads: scene, bind: {gSharp: scene, gBlurred: blurred, gPicture: picture}}
save: {picture: ../../build/demo.png}
