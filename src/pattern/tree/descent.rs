//! Recursion over a quadtree of any depth, without overflowing the stack.
//!
//! A tree can be thousands of levels deep. An algorithm implements [`TreeRecursion`] to say how a
//! *task* (the work for one node) splits into four subtasks one level lower, and how their values
//! combine. [`TreeRecursion::solve`] then uses ordinary recursion for the lowest [`STACK_LEVELS`]
//! levels, and keeps the tasks above them in a `Vec`.

/// The highest level from which a recursion may run on the thread's own stack.
pub(crate) const STACK_LEVELS: u32 = 64;

/// The result of examining a task: either its value, or the subtasks needed to compute it.
pub(crate) enum Expansion<Task, Value> {
    /// The value is available at once, for example for a leaf or from a cache.
    Known(Value),
    /// The value depends on these four tasks, one level lower.
    Subtasks([Task; 4]),
}

/// A computation whose value for a node is derived from its values for the node's four quadrants.
pub(crate) trait TreeRecursion {
    /// The input for one node, such as its id.
    type Task: Copy;
    /// The result for one node.
    type Value: Copy + Default;
    type Error;

    /// Returns the value of `task` if it needs no recursion, and otherwise its four subtasks.
    fn expand(
        &mut self,
        level: u32,
        task: Self::Task,
    ) -> Result<Expansion<Self::Task, Self::Value>, Self::Error>;

    /// Returns the value of `task`, given the values of its four subtasks.
    fn combine(
        &mut self,
        level: u32,
        task: Self::Task,
        subtask_values: [Self::Value; 4],
    ) -> Result<Self::Value, Self::Error>;

    /// Returns the value of `task`, solving all of its subtasks depth first.
    fn solve(&mut self, level: u32, task: Self::Task) -> Result<Self::Value, Self::Error> {
        if level <= STACK_LEVELS {
            return solve_on_stack(self, level, task);
        }
        // The unfinished tasks, from the highest level down. Each entry holds a task, its subtasks,
        // their values so far, and the number of subtasks that are solved.
        let mut path = Vec::new();
        let mut next = task;
        loop {
            // Go down until a task has a value.
            let next_level = level - path.len() as u32;
            let mut value = match next_level {
                ..=STACK_LEVELS => solve_on_stack(self, next_level, next)?,
                _ => match self.expand(next_level, next)? {
                    Expansion::Known(value) => value,
                    Expansion::Subtasks(subtasks) => {
                        path.push((next, subtasks, [Self::Value::default(); 4], 0));
                        next = subtasks[0];
                        continue;
                    }
                },
            };
            // Go up, finishing tasks, until one has an unsolved subtask.
            next = loop {
                let Some((task, subtasks, mut values, solved)) = path.pop() else {
                    return Ok(value);
                };
                values[solved] = value;
                if let Some(&subtask) = subtasks.get(solved + 1) {
                    path.push((task, subtasks, values, solved + 1));
                    break subtask;
                }
                value = self.combine(level - path.len() as u32, task, values)?;
            };
        }
    }
}

/// Solves a task by ordinary recursion.
#[inline]
fn solve_on_stack<R: TreeRecursion + ?Sized>(
    recursion: &mut R,
    level: u32,
    task: R::Task,
) -> Result<R::Value, R::Error> {
    match recursion.expand(level, task)? {
        Expansion::Known(value) => Ok(value),
        Expansion::Subtasks(subtasks) => {
            let mut values = [R::Value::default(); 4];
            for (value, subtask) in values.iter_mut().zip(subtasks) {
                *value = solve_on_stack(recursion, level - 1, subtask)?;
            }
            recursion.combine(level, task, values)
        }
    }
}
