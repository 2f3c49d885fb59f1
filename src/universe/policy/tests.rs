//! Tests of the engine policy on simulated runs. No engine runs: a list of [`CostPhase`]s gives
//! what each engine would cost. The [parent module](super) explains trials, slices and byte tiles.

use super::*;

/// One part of a simulated run. `tiles`, `hashlife` and `streamlife` are the nanoseconds that each
/// engine takes for one generation of it.
#[derive(Clone, Copy)]
struct CostPhase {
    /// The generation at which this part ends.
    until: f64,
    tiles: f64,
    hashlife: f64,
    /// This is `None` unless the pattern has streams of ships that pass each other.
    streamlife: Option<f64>,
    /// The number of tiles that the tile engine has to step.
    awake_tiles: f64,
    /// The number of awake tiles whose cells the engine has not seen recently.
    novel_tiles: f64,
    /// Whether a cell is too near an edge of the grid for HashLife to jump.
    is_near_edge: bool,
}

/// The number of tiles that every simulated pattern occupies.
const TILES: f64 = 2000.0;
const MIN_TRIAL: Nanoseconds = MIN_TRIAL_TIME + MIN_TRIAL_TIME_PER_TILE * TILES;

/// Values of [`PatternSummary::repetition`], for a random pattern and for a constructed one.
const RANDOM: f64 = 1.0;
const REPETITIVE: f64 = 50.0;

/// A `call_length` for [`simulate`] that makes the whole run a single call.
const ONE_CALL: f64 = f64::MAX;

/// These four phases are roughly what a 2048x2048 soup costs, from its chaotic start to ash with
/// gliders.
const IGNITING: CostPhase =
    CostPhase { until: 1e3, tiles: 150e3, hashlife: 600e3, novel_tiles: 1850.0, ..ASH };
const BURNING: CostPhase =
    CostPhase { until: 3e3, tiles: 110e3, hashlife: 480e3, novel_tiles: 1600.0, ..ASH };
const SMOLDERING: CostPhase =
    CostPhase { until: 8e3, tiles: 40e3, hashlife: 64e3, novel_tiles: 300.0, ..ASH };
const ASH: CostPhase = CostPhase {
    until: 1e7,
    tiles: 30e3,
    hashlife: 8.0,
    streamlife: None,
    awake_tiles: TILES,
    novel_tiles: 0.0,
    is_near_edge: false,
};

impl Probe for CostPhase {
    fn is_near_edge(&mut self) -> bool {
        self.is_near_edge
    }

    fn count_tiles(&mut self) -> f64 {
        TILES
    }

    fn has_passing_streams(&mut self, _: bool) -> bool {
        self.streamlife.is_some()
    }
}

/// The result of a simulated run.
struct SimulatedRun {
    /// The total time.
    cost: Nanoseconds,
    /// The engines that the run used, in order.
    engines: Vec<Engine>,
}

/// Simulates a run through `phases`, in calls of `call_length` generations.
fn simulate(phases: &[CostPhase], repetition: f64, call_length: f64) -> SimulatedRun {
    let end = phases[phases.len() - 1].until;
    let summary = PatternSummary {
        // A pattern whose tiles are mostly new gets enough cells to count as a soup.
        cells: phases[0].novel_tiles * 1000.0,
        tiles: TILES,
        nodes: TILES / repetition,
        repetition,
        tile_time: 60.0,
        is_near_edge: phases[0].is_near_edge,
        tiles_hold_bytes: false,
    };
    let mut policy = Policy::default();
    let mut engines = vec![policy.start(&summary, call_length.min(end)).engine];
    policy.loaded(engines[0]);
    let mut generation = 0.0;
    let mut cost = 0.0;
    while let Some(mut phase) = phases.iter().copied().find(|phase| generation < phase.until) {
        let generation_time = match engines[engines.len() - 1] {
            Engine::Tiles => phase.tiles,
            Engine::HashLife => phase.hashlife,
            _ => phase.streamlife.unwrap(),
        };
        let left_in_call = (call_length - generation % call_length).min(end - generation);
        let slice_length = (policy.slice_work() as f64 / generation_time).ceil();
        let generations = slice_length.min(phase.until - generation).min(left_in_call);
        let time = generations * generation_time;
        let generations_ahead = left_in_call - generations;
        generation += generations;
        cost += time;
        let awake_tiles = phase.awake_tiles;
        let novelty = phase.novel_tiles / phase.awake_tiles;
        let sample = Sample {
            generations,
            time,
            generations_ahead,
            awake_tiles,
            novelty,
            ..Sample::default()
        };
        if let Some(choice) = policy.observe(&sample, &mut phase) {
            policy.loaded(choice.engine);
            engines.push(choice.engine);
            // The cost of moving the cells.
            cost += SMALL_FRACTION * MIN_TRIAL;
        }
    }
    SimulatedRun { cost, engines }
}

/// Returns the time of a run that is always on the faster of tiles and HashLife, and switches for
/// free.
fn ideal_cost(phases: &[CostPhase]) -> f64 {
    let starts = [0.0].into_iter().chain(phases.iter().map(|phase| phase.until));
    starts
        .zip(phases)
        .map(|(start, phase)| (phase.until - start) * phase.tiles.min(phase.hashlife))
        .sum()
}

#[test]
fn a_soup_burns_on_tiles_and_its_ash_moves_to_hashlife() {
    let phases = [IGNITING, BURNING, SMOLDERING, ASH];
    let SimulatedRun { cost, engines } = simulate(&phases, RANDOM, ONE_CALL);
    assert_eq!(engines, [Engine::Tiles, Engine::HashLife]);
    assert!(cost < 1.3 * ideal_cost(&phases));
}

#[test]
fn endless_chaos_loses_little_to_trials() {
    let phases = [CostPhase { until: 1e7, ..BURNING }];
    let SimulatedRun { cost, engines } = simulate(&phases, RANDOM, ONE_CALL);
    assert!(engines.len() > 2, "HashLife was never tried");
    assert!(cost < 1.15 * ideal_cost(&phases), "{}", cost / ideal_cost(&phases));
}

/// The policy takes a lack of novel tiles as a *forecast* that HashLife will be fast. Here no tile
/// is novel, yet HashLife stays slow.
#[test]
fn a_misleading_forecast_costs_a_bounded_share() {
    let phases = [CostPhase { until: 1e7, novel_tiles: 0.0, ..BURNING }];
    let cost = simulate(&phases, RANDOM, ONE_CALL).cost;
    assert!(cost < 1.5 * ideal_cost(&phases), "{}", cost / ideal_cost(&phases));
}

/// The pattern repeats, but so slowly that some of its tiles always look novel. HashLife must still
/// get a trial.
#[test]
fn a_period_too_long_to_forecast_is_still_found() {
    let SimulatedRun { cost, engines } =
        simulate(&[CostPhase { novel_tiles: 400.0, until: 1e9, ..ASH }], RANDOM, ONE_CALL);
    assert_eq!(engines, [Engine::Tiles, Engine::HashLife]);
    assert!(cost < 1e10);
}

#[test]
fn hashlife_is_given_time_to_fill_its_cache() {
    let phases = [
        CostPhase { until: 500.0, hashlife: 400e3, ..ASH },
        CostPhase { until: 2e4, hashlife: 100e3, ..ASH },
        ASH,
    ];
    assert_eq!(simulate(&phases, REPETITIVE, ONE_CALL).engines, [Engine::HashLife]);
}

#[test]
fn a_seed_that_grows_as_dense_as_a_soup_is_tried_soon() {
    let seed = CostPhase { until: 1e3, tiles: 1e3, ..ASH };
    let SimulatedRun { cost, engines } =
        simulate(&[seed, CostPhase { until: 1e6, hashlife: 8.0, ..IGNITING }], RANDOM, ONE_CALL);
    assert_eq!(engines, [Engine::Tiles, Engine::HashLife]);
    assert!(cost < 2.0 * MIN_TRIAL, "{cost}");
}

#[test]
fn a_short_run_gets_a_trial_only_if_its_work_repeats() {
    let until = 4.0 * MIN_TRIAL / ASH.tiles;
    let oscillators = CostPhase { until, awake_tiles: 100.0, ..ASH };
    assert_eq!(
        simulate(&[oscillators], RANDOM, ONE_CALL).engines,
        [Engine::Tiles, Engine::HashLife]
    );
    let methuselah = CostPhase { novel_tiles: 90.0, ..oscillators };
    assert_eq!(simulate(&[methuselah], RANDOM, ONE_CALL).engines, [Engine::Tiles]);
}

#[test]
fn passing_streams_go_to_streamlife() {
    let streams = CostPhase { hashlife: 20e3, streamlife: Some(1e3), ..ASH };
    assert_eq!(
        simulate(&[streams], REPETITIVE, ONE_CALL).engines,
        [Engine::HashLife, Engine::StreamLife]
    );
}

#[test]
fn a_built_pattern_starts_on_hashlife_and_leaves_it_if_it_breaks_down() {
    let phases = [ASH, CostPhase { until: ASH.until + 2e4, ..BURNING }];
    let engines = simulate(&phases, REPETITIVE, ONE_CALL).engines;
    assert_eq!(engines[..2], [Engine::HashLife, Engine::Tiles]);
}

#[test]
fn short_calls_never_cause_a_switch() {
    let call_length = 1.0;
    assert_eq!(
        simulate(&[CostPhase { until: 1e5, ..ASH }], RANDOM, call_length).engines,
        [Engine::Tiles]
    );
}

#[test]
fn cells_go_to_tiles_at_each_edge_and_return_to_hashlife_after_it() {
    let at_edge = |until| CostPhase { until, hashlife: 300e3, is_near_edge: true, ..ASH };
    let phases = [1e7, 2e7, 3e7]
        .map(|arrival| [CostPhase { until: arrival, ..ASH }, at_edge(arrival + 1e4)]);
    let SimulatedRun { cost, engines } = simulate(phases.as_flattened(), REPETITIVE, ONE_CALL);
    assert_eq!(engines, [Engine::HashLife, Engine::Tiles].repeat(3));
    assert!(cost < 1.5 * ideal_cost(phases.as_flattened()));
}

/// A probe for a turmite, such as Langton's ant, whose trail occupies twice as many tiles each time
/// that they are counted.
struct Trail {
    tiles: f64,
}

impl Probe for Trail {
    fn is_near_edge(&mut self) -> bool {
        false
    }

    fn count_tiles(&mut self) -> f64 {
        self.tiles *= 2.0;
        self.tiles
    }

    fn has_passing_streams(&mut self, _: bool) -> bool {
        false
    }
}

/// A trial normally continues if the pattern has grown, because bit tiles would have slowed down
/// too. Byte tiles take the same time however large the trail is, so this trial must fail.
#[test]
fn a_growing_trail_does_not_excuse_hashlife_for_lagging_behind_byte_tiles() {
    let summary = PatternSummary {
        cells: 1.0,
        tiles: 1.0,
        nodes: 1.0,
        repetition: 1.0,
        tile_time: 500.0,
        is_near_edge: false,
        tiles_hold_bytes: true,
    };
    let mut policy = Policy::default();
    let mut trail = Trail { tiles: 1.0 };
    let engine = policy.start(&summary, 1e6).engine;
    policy.loaded(engine);
    let sample =
        |time| Sample { generations: 1e4, time, generations_ahead: 1e6, ..Sample::default() };
    // While the byte tiles have yet to compile their rule, HashLife gets no trial.
    let before_compiling = Sample { will_compile: true, ..sample(2e6) };
    assert_eq!(
        (0..10).find_map(|_| policy.observe(&before_compiling, &mut Trail { tiles: 1.0 })),
        None
    );
    // Once they have compiled it, the trial comes within a few samples.
    let choice = (0..SAMPLES_AFTER_COMPILING)
        .find_map(|_| policy.observe(&sample(2e6), &mut Trail { tiles: 1.0 }));
    assert_eq!(choice.unwrap().engine, Engine::HashLife);
    policy.loaded(Engine::HashLife);

    // HashLife takes ten times as long, so within twenty samples it has lost as much time as the
    // whole run takes on tiles.
    let choice = (0..20).find_map(|_| policy.observe(&sample(2e7), &mut trail));
    assert_eq!(choice, Some(Choice { engine: Engine::Tiles, reason: Reason::FellBehind }));
}
