<?xml version="1.0" encoding="UTF-8"?>
<Scene version="1">
  <MovableObject id="Pillow" mesh="${ACTIONCAP_DATA}/recordings/pillow/pillow_small.stl" color="#b9c7de"
                 position="0.431 0.16 0.068" rotation="-3 -25 164"/>
</Scene>
