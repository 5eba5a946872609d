"""The behaviours of the paper's section 1.5.3. Each drives its own joints, so that any of them combine.

follow trajectory       `trajectory.follow_trajectory`      an arm and the trunk
grasp open, grasp close `fingers.grasp_open`, `grasp_close` a hand
turn head               `gaze.turn_head`                    the neck and the eyes
idle motion             `idle.idle_motion`                  added to the trunk, the shoulders and the neck

`transit` combines the first three into a reach, along one of the `ways` and timed by `pacing`. `motion.perform` lays
the other two over the whole task.
"""
