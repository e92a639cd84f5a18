<?xml version="1.0" encoding="UTF-8"?>
<component type="desktop-application">
  <id>local.eigenscope.Eigenscope</id>
  <name>Eigenscope</name>
  <summary>Fine-tune a text encoder and watch its representations change</summary>
  <metadata_license>CC0-1.0</metadata_license>
  <project_license>GPL-3.0-only</project_license>
  <description>
    <p>
      Eigenscope is a workbench for researchers in natural language processing. It fine-tunes a text encoder and shows,
      while that happens, the spectra and maps of its representations.
    </p>
    <ul>
      <li>Compares fine-tuning methods on the same rows and seeds</li>
      <li>Tells faults of the representation from faults of the classifier</li>
      <li>Runs studies on one machine or on a Slurm cluster</li>
      <li>Exports figures and tables for a paper</li>
    </ul>
  </description>
  <launchable type="desktop-id">eigenscope.desktop</launchable>
  <provides>
    <binary>eigenscope</binary>
  </provides>
  <content_rating type="oars-1.1"/>
</component>
