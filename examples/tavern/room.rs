//! The floor, who stands on it, walking, and what they call out.

use bevy::{
    prelude::*,
    sprite::{Anchor, Text2dShadow},
};
use bevy_resonant_minds::{Barks, prelude::*};
use resonant_dialogue_view::DialogueStyle;

use crate::{
    controls::{STEPS, pressed},
    quest::Quest,
};

/// In the order of their sheet: floor, wall, table, bar, the guest room's door and its bed.
const TILES: &str = " #=|+?";
const PLAN: [&str; 10] = [
    "##############",
    "#  |     #  ?#",
    "#  |     #   #",
    "#        ##+##",
    "#            #",
    "#  =   =   = #",
    "#            #",
    "#  =   =   = #",
    "#            #",
    "##############",
];
const CAST: [(&str, IVec2); 12] = [
    ("Mara", ivec2(2, 2)),
    ("Corin", ivec2(5, 1)),
    ("Ysolde", ivec2(8, 1)),
    ("Wenna", ivec2(2, 5)),
    ("Piet", ivec2(4, 5)),
    ("Runa", ivec2(6, 5)),
    ("Anselm", ivec2(8, 5)),
    ("Osk", ivec2(12, 5)),
    ("Hana", ivec2(2, 7)),
    ("Greta", ivec2(4, 7)),
    ("Bex", ivec2(10, 7)),
    ("Dov", ivec2(12, 7)),
];
const TILE: f32 = 50.;
const BUMP: &str = "Tom, a stranger, bumps into you.";
const SECONDS_TO_READ: f32 = 3.;

pub fn plugin(app: &mut App) {
    for (control, way) in STEPS {
        app.add_systems(
            Update,
            walk.with_input(way).run_if(pressed(control)).before(place),
        );
    }
    app.add_observer(call_out)
        .add_systems(Startup, furnish)
        .add_systems(Update, (place, fade));
}

#[derive(Clone, Component, Copy, Deref)]
pub struct Tile(pub IVec2);

impl Tile {
    pub fn is_beside(self, other: IVec2) -> bool {
        (self.0 - other).abs().max_element() <= 1
    }
}

fn furnish(mut commands: Commands, assets: Res<AssetServer>, style: Res<DialogueStyle>) {
    commands.spawn(Camera2d);
    for (y, row) in (0..).zip(PLAN) {
        for (x, kind) in (0..).zip(row.chars()) {
            let sheet = assets.load("tavern/tiles.png");
            let mut lay = |index: usize, depth| {
                commands.spawn((cell(&sheet, index, 16., TILE), at(ivec2(x, y), depth)));
            };
            lay(0, 0.);
            if let Some(index) = TILES.find(kind).filter(|&it| it > 0) {
                lay(index, 0.5);
            }
        }
    }

    let token = |name: &str, sheet: &str, colour, tile| {
        let font = TextFont {
            font: style.font.clone().into(),
            font_size: FontSize::Px(14.),
            ..default()
        };
        let label = (
            Text2d::new(name),
            font,
            TextColor(colour),
            Text2dShadow {
                offset: vec2(1., -1.),
                ..default()
            },
        );
        let sheet = assets.load(format!("faces/{}.png", sheet.to_lowercase()));
        (
            cell(&sheet, 0, 64., 64.),
            (Anchor(vec2(0., -0.2)), at(tile, 1.)),
            children![(label, Transform::from_xyz(0., -27., 1.))],
        )
    };
    commands.spawn((
        Player::named("Tom"),
        token("You", "Tom", style.accent, IVec2::ZERO),
    ));
    let lore = Lore::from_iter([
        "The chapel bell was stolen last night.",
        "The chapel offers twenty silver to whoever finds its bell.",
    ]);
    for (name, tile) in CAST {
        let persona = assets.load(format!("tavern/{}.persona.json", name.to_lowercase()));
        let mut agent = commands.spawn((
            Agent::new(persona),
            lore.clone(),
            Tile(tile),
            token(name, name, style.text, tile),
        ));
        if name == "Dov" {
            let mut barks = Barks::default();
            barks.write_ahead(BUMP, 2);
            let wares = Wares::from([
                Ware::new("lantern", 6).with_limit(4).with_stock(1),
                Ware::new("apple", 1).with_stock(2),
                Ware::wanted("wolf pelt", 3).with_limit(5),
            ]);
            agent.insert((wares, barks));
        }
    }
}

/// One of the square cells in a sheet's first row.
fn cell(sheet: &Handle<Image>, index: usize, side: f32, shown: f32) -> Sprite {
    let corner = Vec2::X * side * index as f32;
    Sprite {
        rect: Some(Rect::from_corners(corner, corner + side)),
        custom_size: Some(Vec2::splat(shown)),
        ..Sprite::from_image(sheet.clone())
    }
}

fn walk(
    InMut(way): InMut<IVec2>,
    mut commands: Commands,
    mut quest: ResMut<Quest>,
    _is_free: Single<(), (With<Player>, Without<InConversation>)>,
    people: Query<(Entity, &Tile)>,
) {
    let to = IVec2::from(quest.position) + *way;
    match PLAN[to.y as usize].as_bytes()[to.x as usize] {
        b'#' | b'=' | b'|' => {}
        b'+' if !quest.has_room => {
            quest.notice = "The guest room is locked. Mara has the key.".into()
        }
        b'?' if quest.count("lantern") == 0 => {
            quest.notice = "It is too dark to see under the bed.".into()
        }
        b'?' => {
            quest.has_rope = true;
            quest.notice = "Under Osk's old bed lies a length of blue bell rope.".into();
        }
        _ => match people.iter().find(|it| **it.1 == to) {
            Some((agent, _)) => _ = commands.entity(agent).bark(BUMP),
            None => quest.position = to.into(),
        },
    }
}

#[derive(Component)]
struct Bubble(Timer);

/// A bark's conversation is its speaker.
fn call_out(
    line: On<LineStarted>,
    mut commands: Commands,
    style: Res<DialogueStyle>,
    tiles: Query<&Tile>,
) {
    if let Ok(tile) = tiles.get(line.conversation) {
        let seconds = SECONDS_TO_READ + line.text.len() as f32 / 16.;
        let node = Node {
            position_type: PositionType::Absolute,
            left: px((TILE * tile.x as f32 - 80.).clamp(30., 440.)),
            bottom: px(595. - TILE * tile.y as f32),
            max_width: px(260),
            padding: px(8).all(),
            border_radius: BorderRadius::all(px(8)),
            ..default()
        };
        commands.spawn((
            Bubble(Timer::from_seconds(seconds, TimerMode::Once)),
            (node, BackgroundColor(style.text)),
            children![style.label(&line.text, 15., style.panel)],
        ));
    }
}

fn fade(mut commands: Commands, time: Res<Time>, bubbles: Query<(Entity, &mut Bubble)>) {
    for (entity, mut bubble) in bubbles {
        if bubble.0.tick(time.delta()).is_finished() {
            commands.entity(entity).despawn();
        }
    }
}

fn place(quest: Res<Quest>, mut player: Single<&mut Transform, With<Player>>) {
    **player = at(quest.position.into(), 2.);
}

/// The room fills the left of the window, and leaves the right to the dialogue.
fn at(tile: IVec2, depth: f32) -> Transform {
    Transform::from_xyz(
        -595. + TILE * tile.x as f32,
        215. - TILE * tile.y as f32,
        depth,
    )
}
