//! Recursion over a tree of any depth. Only its lowest levels use the thread's own stack.

/// The most levels that a recursion may go down on the thread's stack.
pub(crate) const STACK_LEVELS: u32 = 64;

/// What a first look at a task shows.
pub(crate) enum Opened<Task, Value> {
    Known(Value),
    /// The tasks of the level below, from whose values this one's follows.
    Parts([Task; 4]),
}

/// A computation whose value for a square follows from its values for four of half the side.
pub(crate) trait Descent {
    type Task: Copy;
    type Value: Copy + Default;
    type Error;

    fn open(
        &mut self,
        level: u32,
        task: Self::Task,
    ) -> Result<Opened<Self::Task, Self::Value>, Self::Error>;

    /// The value of a task, given those of its parts.
    fn close(
        &mut self,
        level: u32,
        task: Self::Task,
        parts: [Self::Value; 4],
    ) -> Result<Self::Value, Self::Error>;

    fn solve(&mut self, level: u32, task: Self::Task) -> Result<Self::Value, Self::Error> {
        if level <= STACK_LEVELS {
            return solve_on_stack(self, level, task);
        }
        // The open tasks, from the highest: each with its parts, and the values of those solved.
        let mut path = Vec::new();
        let mut next = task;
        loop {
            let below = level - path.len() as u32;
            let mut value = match below {
                ..=STACK_LEVELS => solve_on_stack(self, below, next)?,
                _ => match self.open(below, next)? {
                    Opened::Known(value) => value,
                    Opened::Parts(parts) => {
                        path.push((next, parts, [Self::Value::default(); 4], 0));
                        next = parts[0];
                        continue;
                    }
                },
            };
            next = loop {
                let Some((task, parts, mut values, solved)) = path.pop() else { return Ok(value) };
                values[solved] = value;
                if let Some(&part) = parts.get(solved + 1) {
                    path.push((task, parts, values, solved + 1));
                    break part;
                }
                value = self.close(level - path.len() as u32, task, values)?;
            };
        }
    }
}

#[inline]
fn solve_on_stack<D: Descent + ?Sized>(
    descent: &mut D,
    level: u32,
    task: D::Task,
) -> Result<D::Value, D::Error> {
    match descent.open(level, task)? {
        Opened::Known(value) => Ok(value),
        Opened::Parts(parts) => {
            let mut values = [D::Value::default(); 4];
            for (value, part) in values.iter_mut().zip(parts) {
                *value = solve_on_stack(descent, level - 1, part)?;
            }
            descent.close(level, task, values)
        }
    }
}
