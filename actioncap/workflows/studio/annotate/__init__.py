"""From a model file to an annotated object in the task's scene. The text of the `.xso` is all the state there is."""
