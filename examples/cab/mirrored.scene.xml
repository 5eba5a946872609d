<?xml version="1.0" encoding="UTF-8"?>
<!-- The same machine with the hydraulics on the left, worked by the left hand. -->
<Scene version="1" extends="cab.scene.xml" mirror="y" swapHands="true"
       xmlns:xsi="http://www.w3.org/2001/XMLSchema-instance" xsi:noNamespaceSchemaLocation="../../schemas/scene.xsd"/>
