//! A child together with every process that it starts, none of which outlives framebreak.

use std::{io, process::Command};

use process_wrap::std::{ChildWrapper, CommandWrap};

/// Ends them all when it is dropped.
pub struct Family {
    pub head: Box<dyn ChildWrapper>,
    #[cfg(unix)]
    _watchdog: unix::Watchdog,
}

impl Family {
    #[cfg(unix)]
    pub fn spawn(mut command: Command) -> io::Result<Self> {
        let watchdog = unix::Watchdog::guard(&mut command)?;
        Ok(Self {
            head: CommandWrap::from(command).spawn()?,
            _watchdog: watchdog,
        })
    }

    #[cfg(windows)]
    pub fn spawn(command: Command) -> io::Result<Self> {
        use process_wrap::std::{JobObject, KillOnDrop};
        let mut command = CommandWrap::from(command);
        let head = command.wrap(KillOnDrop).wrap(JobObject).spawn()?;
        Ok(Self { head })
    }
}

impl Drop for Family {
    fn drop(&mut self) {
        // Only a running child is signalled: the id of one that has been waited for may be reused.
        if let Ok(None) = self.head.try_wait() {
            let _ = self.head.kill();
        }
    }
}

#[cfg(unix)]
mod unix {
    use std::{
        io,
        os::unix::process::CommandExt,
        process::{Child, Command, Stdio},
    };

    /// Leads a process group, and kills it when its own input closes. The kernel closes that input
    /// however framebreak ends, so this works where no handler runs, as after SIGKILL.
    pub struct Watchdog(Child);

    impl Watchdog {
        /// Starts a group for `command` to join.
        pub fn guard(command: &mut Command) -> io::Result<Self> {
            let shell = Command::new("/bin/sh")
                .args(["-c", "trap '' HUP INT TERM; read -r line; kill -s KILL 0"])
                .stdin(Stdio::piped())
                .stdout(Stdio::null())
                .stderr(Stdio::null())
                .process_group(0)
                .spawn()?;
            command.process_group(shell.id().cast_signed());
            Ok(Self(shell))
        }
    }

    impl Drop for Watchdog {
        fn drop(&mut self) {
            // Waiting closes the input first.
            let _ = self.0.wait();
        }
    }
}
