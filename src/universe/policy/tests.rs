//! The policy, played against tables of what each engine costs.

use super::*;

/// A stretch of a run, and the nanoseconds that each engine takes for a generation of it.
#[derive(Clone, Copy)]
struct Phase {
    until: f64,
    tiles: f64,
    hashlife: f64,
    /// If there are passing streams.
    streamlife: Option<f64>,
    awake_tiles: f64,
    novel_tiles: f64,
    is_near_edge: bool,
}

const TILES: f64 = 2000.0;
const SHORTEST_TRIAL: Time = TRIAL_TIME + TRIAL_TIME_PER_TILE * TILES;

/// Roughly what a 2048x2048 soup costs as it burns, as it dies down, and as ash with gliders.
const IGNITING: Phase =
    Phase { until: 1e3, tiles: 150e3, hashlife: 600e3, novel_tiles: 1850.0, ..ASH };
const BURNING: Phase =
    Phase { until: 3e3, tiles: 110e3, hashlife: 480e3, novel_tiles: 1600.0, ..ASH };
const SMOLDERING: Phase =
    Phase { until: 8e3, tiles: 40e3, hashlife: 64e3, novel_tiles: 300.0, ..ASH };
const ASH: Phase = Phase {
    until: 1e7,
    tiles: 30e3,
    hashlife: 8.0,
    streamlife: None,
    awake_tiles: TILES,
    novel_tiles: 0.0,
    is_near_edge: false,
};

impl Probe for Phase {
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

/// Plays a run in calls of `call` generations. Returns its whole cost, and the engines in turn.
fn play(phases: &[Phase], repetition: f64, call: f64) -> (f64, Vec<Engine>) {
    let end = phases[phases.len() - 1].until;
    let first_look = FirstLook {
        cells: phases[0].novel_tiles * 1000.0,
        tiles: TILES,
        nodes: TILES / repetition,
        repetition,
        tile_time: 60.0,
        is_near_edge: phases[0].is_near_edge,
        tiles_hold_bytes: false,
    };
    let mut policy = Policy::default();
    let mut engines = vec![policy.start(&first_look, call.min(end)).engine];
    policy.loaded(engines[0]);
    let (mut generation, mut cost) = (0.0, 0.0);
    while let Some(mut phase) = phases.iter().copied().find(|phase| generation < phase.until) {
        let rate = match engines[engines.len() - 1] {
            Engine::Tiles => phase.tiles,
            Engine::HashLife => phase.hashlife,
            _ => phase.streamlife.unwrap(),
        };
        let in_call = (call - generation % call).min(end - generation);
        let generations =
            (policy.slice() as f64 / rate).ceil().min(phase.until - generation).min(in_call);
        let (time, horizon) = (generations * rate, in_call - generations);
        (generation, cost) = (generation + generations, cost + time);
        let (awake_tiles, novelty) = (phase.awake_tiles, phase.novel_tiles / phase.awake_tiles);
        let sample =
            Sample { generations, time, horizon, awake_tiles, novelty, ..Sample::default() };
        if let Some(choice) = policy.observe(&sample, &mut phase) {
            policy.loaded(choice.engine);
            engines.push(choice.engine);
            cost += SHARE * SHORTEST_TRIAL;
        }
    }
    (cost, engines)
}

/// The cost of always being on the cheaper engine, and moving for nothing.
fn ideal(phases: &[Phase]) -> f64 {
    let starts = [0.0].into_iter().chain(phases.iter().map(|phase| phase.until));
    starts
        .zip(phases)
        .map(|(start, phase)| (phase.until - start) * phase.tiles.min(phase.hashlife))
        .sum()
}

#[test]
fn a_soup_burns_on_tiles_and_its_ash_moves_to_hashlife() {
    let phases = [IGNITING, BURNING, SMOLDERING, ASH];
    let (cost, engines) = play(&phases, 1.0, f64::MAX);
    assert_eq!(engines, [Engine::Tiles, Engine::HashLife]);
    assert!(cost < 1.3 * ideal(&phases));
}

#[test]
fn endless_chaos_loses_little_to_trials() {
    let phases = [Phase { until: 1e7, ..BURNING }];
    let (cost, engines) = play(&phases, 1.0, f64::MAX);
    assert!(engines.len() > 2, "HashLife was never tried");
    assert!(cost < 1.15 * ideal(&phases), "{}", cost / ideal(&phases));
}

#[test]
fn a_misleading_forecast_costs_a_bounded_share() {
    let phases = [Phase { until: 1e7, novel_tiles: 0.0, ..BURNING }];
    let (cost, _) = play(&phases, 1.0, f64::MAX);
    assert!(cost < 1.5 * ideal(&phases), "{}", cost / ideal(&phases));
}

#[test]
fn a_period_too_long_to_forecast_is_still_found() {
    let (cost, engines) = play(&[Phase { novel_tiles: 400.0, until: 1e9, ..ASH }], 1.0, f64::MAX);
    assert_eq!(engines, [Engine::Tiles, Engine::HashLife]);
    assert!(cost < 1e10);
}

#[test]
fn a_tree_that_is_slow_to_learn_is_given_time() {
    let phases = [
        Phase { until: 500.0, hashlife: 400e3, ..ASH },
        Phase { until: 2e4, hashlife: 100e3, ..ASH },
        ASH,
    ];
    assert_eq!(play(&phases, 50.0, f64::MAX).1, [Engine::HashLife]);
}

#[test]
fn a_seed_that_grows_as_dense_as_a_soup_is_tried_soon() {
    let seed = Phase { until: 1e3, tiles: 1e3, ..ASH };
    let (cost, engines) =
        play(&[seed, Phase { until: 1e6, hashlife: 8.0, ..IGNITING }], 1.0, f64::MAX);
    assert_eq!(engines, [Engine::Tiles, Engine::HashLife]);
    assert!(cost < 2.0 * SHORTEST_TRIAL, "{cost}");
}

#[test]
fn a_run_too_short_for_an_allowance_is_tried_only_if_its_work_repeats() {
    let until = 4.0 * SHORTEST_TRIAL / ASH.tiles;
    let oscillators = Phase { until, awake_tiles: 100.0, ..ASH };
    assert_eq!(play(&[oscillators], 1.0, f64::MAX).1, [Engine::Tiles, Engine::HashLife]);
    let methuselah = Phase { novel_tiles: 90.0, ..oscillators };
    assert_eq!(play(&[methuselah], 1.0, f64::MAX).1, [Engine::Tiles]);
}

#[test]
fn passing_streams_go_to_streamlife() {
    let streams = Phase { hashlife: 20e3, streamlife: Some(1e3), ..ASH };
    assert_eq!(play(&[streams], 50.0, f64::MAX).1, [Engine::HashLife, Engine::StreamLife]);
}

#[test]
fn a_built_pattern_starts_on_hashlife_and_leaves_it_if_it_breaks_down() {
    let (_, engines) = play(&[ASH, Phase { until: ASH.until + 2e4, ..BURNING }], 50.0, f64::MAX);
    assert_eq!(engines[..2], [Engine::HashLife, Engine::Tiles]);
}

#[test]
fn short_calls_never_cause_a_move() {
    assert_eq!(play(&[Phase { until: 1e5, ..ASH }], 1.0, 1.0).1, [Engine::Tiles]);
}

#[test]
fn cells_go_to_tiles_at_each_edge_and_return_to_hashlife_after_it() {
    let at_edge = |until| Phase { until, hashlife: 300e3, is_near_edge: true, ..ASH };
    let phases = [1e7, 2e7, 3e7].map(|lap| [Phase { until: lap, ..ASH }, at_edge(lap + 1e4)]);
    let (cost, engines) = play(phases.as_flattened(), 50.0, f64::MAX);
    assert_eq!(engines, [Engine::HashLife, Engine::Tiles].repeat(3));
    assert!(cost < 1.5 * ideal(phases.as_flattened()));
}

/// A turmite, whose trail fills more tiles whenever it is looked at.
struct Trail(f64);

impl Probe for Trail {
    fn is_near_edge(&mut self) -> bool {
        false
    }

    fn count_tiles(&mut self) -> f64 {
        self.0 *= 2.0;
        self.0
    }

    fn has_passing_streams(&mut self, _: bool) -> bool {
        false
    }
}

#[test]
fn a_growing_trail_does_not_excuse_a_tree_that_is_behind_tiles_of_bytes() {
    let first_look = FirstLook {
        cells: 1.0,
        tiles: 1.0,
        nodes: 1.0,
        repetition: 1.0,
        tile_time: 500.0,
        is_near_edge: false,
        tiles_hold_bytes: true,
    };
    let (mut policy, mut trail) = (Policy::default(), Trail(1.0));
    let engine = policy.start(&first_look, 1e6).engine;
    policy.loaded(engine);
    let sample = |time| Sample { generations: 1e4, time, horizon: 1e6, ..Sample::default() };
    let before_compiling = Sample { will_compile: true, ..sample(2e6) };
    assert_eq!((0..10).find_map(|_| policy.observe(&before_compiling, &mut Trail(1.0))), None);
    let choice =
        (0..SAMPLES_AFTER_COMPILING).find_map(|_| policy.observe(&sample(2e6), &mut Trail(1.0)));
    assert_eq!(choice.unwrap().engine, Engine::HashLife);
    policy.loaded(Engine::HashLife);

    // The tree takes ten times as long, so within twenty samples it has lost as much as the whole run takes on tiles.
    let choice = (0..20).find_map(|_| policy.observe(&sample(2e7), &mut trail));
    assert_eq!(choice, Some(Choice { engine: Engine::Tiles, reason: Reason::FellBehind }));
}
