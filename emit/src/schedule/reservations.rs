//! What each cycle has been promised to, during one pass of the scheduler.

use crate::machine::{MAX_PORTS, Machine, Timing};

/// Which way a pass fills the cycles. Going backward, row 0 is the end of the schedule.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Direction {
    Forward,
    Backward,
}

/// A port holds the class of the one-cycle instruction that it takes, or one of these.
const FREE: u8 = u8::MAX;
const PINNED: u8 = u8::MAX - 1;

#[derive(Clone, Copy)]
struct Row {
    started: u8,
    written: u8,
    ports: [u8; MAX_PORTS],
}

pub(super) struct Reservations<'a> {
    machine: &'a Machine,
    /// The distinct timings of the program.
    classes: &'a [Timing],
    direction: Direction,
    rows: Vec<Row>,
    /// For each class, links from the rows that have refused it towards one that has not. Rows only fill up, so skipping
    /// them loses nothing, and it keeps a pass linear when many instructions are ready early.
    skips: Vec<Vec<u32>>,
}

impl<'a> Reservations<'a> {
    pub fn new(machine: &'a Machine, classes: &'a [Timing], direction: Direction) -> Self {
        Reservations {
            machine,
            classes,
            direction,
            rows: Vec::new(),
            skips: vec![Vec::new(); classes.len()],
        }
    }

    /// Books the first row from `earliest` that has room. An instruction that holds its port for several cycles gets that
    /// port now; any other may yet be moved aside, and gets its port from [`Self::claim_port`] at the end.
    pub fn book(&mut self, class: u8, earliest: u32) -> (u32, Option<u8>) {
        let mut row = earliest;
        loop {
            row = self.skip(class, row);
            if let Some(port) = self.try_book(class, row as usize) {
                return (row, port);
            }
            self.skips[usize::from(class)][row as usize] = row + 1;
        }
    }

    /// Hands out one of the ports that `class` holds in a row.
    pub fn claim_port(&mut self, class: u8, row: u32) -> Option<u8> {
        let ports = &mut self.rows[row as usize].ports;
        let port = ports.iter().position(|&holder| holder == class)?;
        ports[port] = PINNED;
        Some(port as u8)
    }

    fn skip(&mut self, class: u8, mut row: u32) -> u32 {
        let links = &mut self.skips[usize::from(class)];
        loop {
            links.extend(links.len() as u32..row + 2);
            let next = links[row as usize];
            if next == row {
                return row;
            }
            links[row as usize] = links.get(next as usize).copied().unwrap_or(next);
            row = next;
        }
    }

    fn try_book(&mut self, class: u8, row: usize) -> Option<Option<u8>> {
        let timing = self.classes[usize::from(class)];
        let (latency, recovery) = (timing.latency as usize, timing.recovery as usize);
        let (write_row, held) = match self.direction {
            Direction::Forward => (row + latency, row..row + recovery),
            Direction::Backward => (row - latency, row + 1 - recovery..row + 1),
        };
        let needed = row + latency + recovery;
        if self.rows.len() < needed {
            self.rows.resize(
                needed,
                Row {
                    started: 0,
                    written: 0,
                    ports: [FREE; MAX_PORTS],
                },
            );
        }
        let write_back_full = |limit| u32::from(self.rows[write_row].written) >= limit;
        if u32::from(self.rows[row].started) >= self.machine.issue
            || self.machine.write_back.is_some_and(write_back_full)
        {
            return None;
        }

        let mut pinned = None;
        if recovery > 1 {
            let classes = self.classes;
            let held = &mut self.rows[held];
            // Moving others aside changes no booking, so it need not be undone if a later row refuses.
            let port = members(timing.ports).find(|&port| {
                held.iter_mut()
                    .all(|row| vacate(classes, &mut row.ports, port, &mut (1 << port)))
            })?;
            held.iter_mut().for_each(|row| row.ports[port] = PINNED);
            pinned = Some(port as u8);
        } else if timing.ports != 0 && !seat(self.classes, &mut self.rows[row].ports, class, &mut 0)
        {
            return None;
        }
        self.rows[row].started += 1;
        self.rows[write_row].written = self.rows[write_row].written.saturating_add(1);
        Some(pinned)
    }
}

fn members(ports: u16) -> impl Iterator<Item = usize> {
    (0..MAX_PORTS).filter(move |port| ports >> port & 1 == 1)
}

/// Finds `class` a port outside `visited`, moving others along an augmenting path if it must.
fn seat(classes: &[Timing], ports: &mut [u8; MAX_PORTS], class: u8, visited: &mut u16) -> bool {
    let choices = classes[usize::from(class)].ports & !*visited;
    *visited |= choices;
    let free = members(choices).find(|&port| ports[port] == FREE);
    let port =
        free.or_else(|| members(choices).find(|&port| vacate(classes, ports, port, visited)));
    port.inspect(|&port| ports[port] = class).is_some()
}

/// Frees a port, which is in `visited`, by seating its holder elsewhere.
fn vacate(classes: &[Timing], ports: &mut [u8; MAX_PORTS], port: usize, visited: &mut u16) -> bool {
    let holder = ports[port];
    let vacated = holder == FREE || (holder != PINNED && seat(classes, ports, holder, visited));
    if vacated {
        ports[port] = FREE;
    }
    vacated
}
