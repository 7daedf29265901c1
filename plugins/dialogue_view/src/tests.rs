use bevy::input::{
    InputPlugin,
    gamepad::{
        GamepadConnection, GamepadConnectionEvent, RawGamepadAxisChangedEvent,
        RawGamepadButtonChangedEvent, RawGamepadEvent,
    },
};
use bevy_resonant_minds::{Headless, Transcript, mind::ScriptedModel};

use super::*;

#[derive(Deref, DerefMut)]
struct Game {
    #[deref]
    app: Headless,
    inn: Entity,
    gamepad: Entity,
}

impl Game {
    fn new() -> Self {
        let mut app = Headless::new(Models::text_only(ScriptedModel::default()));
        app.init_resource::<bevy::input_focus::InputFocus>()
            .add_plugins((InputPlugin, DialogueViewPlugin::default()));
        let world = app.world_mut();
        let inn = (Conversation::new("An inn."), Transcript::default());
        let (inn, gamepad) = (world.spawn(inn).id(), world.spawn_empty().id());
        world.spawn((Player::named("Tom"), InConversation(inn)));
        let connected = GamepadConnection::Connected {
            name: "pad".into(),
            vendor_id: None,
            product_id: None,
        };
        world.write_message(GamepadConnectionEvent::new(gamepad, connected));
        Self { app, inn, gamepad }
    }

    fn tap(&mut self, button: GamepadButton) {
        for value in [1., 0.] {
            let event = RawGamepadButtonChangedEvent::new(self.gamepad, button, value);
            self.world_mut().write_message(RawGamepadEvent::from(event));
            self.update();
        }
    }

    fn press(&mut self, button: GamepadButton) {
        self.tap(button);
        self.run_to_rest();
    }

    fn pull_stick_down(&mut self) {
        for value in [-1., -0.9, 0.] {
            let event =
                RawGamepadAxisChangedEvent::new(self.gamepad, GamepadAxis::LeftStickY, value);
            self.world_mut().write_message(RawGamepadEvent::from(event));
            self.update();
        }
    }

    fn shows(&mut self, words: &str) -> bool {
        let world = self.world_mut();
        let mut texts = world.query::<AnyOf<(&Text, &TextSpan)>>();
        (texts.iter(world)).any(|(text, span)| {
            text.is_some_and(|it| it.0 == words) || span.is_some_and(|it| it.0 == words)
        })
    }
}

#[test]
fn a_gamepad_alone_buys_a_lantern_skips_a_line_and_reads_the_history() {
    use GamepadButton::*;
    let mut game = Game::new();
    let wares = [Ware::new("rope", 2), Ware::new("lantern", 12).with_limit(8)];
    let part = (InConversation(game.inn), Wares::from(wares));
    game.spawn_agent(Persona::named("Dov"), part);
    game.run_to_rest();

    assert!(game.shows("What do you deal in?"));
    game.press(South);
    game.pull_stick_down();
    game.press(South);
    for button in [DPadDown, DPadDown, DPadUp] {
        game.press(button);
    }
    game.tap(South);
    let inn = game.inn;
    let turns = move |world: &World| world.get::<Transcript>(inn).unwrap().turns.clone();
    game.run_until(|world| turns(world).len() == 6);
    game.tap(West);
    game.update();
    let turns = turns(game.world());
    let deal = turns[5].deal.as_ref().expect("a skipped line still closes");
    assert_eq!((&*deal.ware, deal.price), ("lantern", 9.));

    for (button, display) in [(LeftTrigger, Display::Flex), (RightTrigger, Display::None)] {
        game.press(button);
        let world = game.world_mut();
        let mut pages = world.query_filtered::<&Node, With<history::Page>>();
        assert_eq!(pages.single(world).unwrap().display, display);
    }
    assert!(game.shows("How about 9?"));
}

#[test]
fn the_box_that_a_player_types_in_outlasts_those_who_come_and_go() {
    let mut game = Game::new();
    let field = |game: &mut Game| {
        game.run_to_rest();
        let world = game.world_mut();
        let mut fields = world.query_filtered::<Entity, With<entry::Entry>>();
        fields.single(world).unwrap()
    };
    let (first, seat) = (field(&mut game), InConversation(game.inn));

    let mara = game.spawn_agent(Persona::named("Mara"), seat);
    assert_eq!(field(&mut game), first);
    game.world_mut().despawn(mara);
    assert_eq!(field(&mut game), first);
}
