# What the link tells its player.

## The server

link-first-contact = This is your first visit to this server. Its key is now remembered: { $key }
link-not-remembered = The link could not keep its notes for next time: { $cause }
link-welcome = Connected to "{ $server }".
link-unreachable = The server does not answer ({ $cause }). Still trying; check the address if this goes on.
link-interrupted = The connection is interrupted. Reconnecting; keep the game and this window open.
link-command-not-sent = There is no connection to the server. Type that again when it is back.
link-restored = The connection is back after { $seconds }.{ $tenths } s. Nothing was lost.
link-impostor = Something else answers at the server's address: { $cause }. It is told nothing. Still trying.
link-busy = The server cannot take you just now. Still trying. { $reason }
link-unseated = You have no seat on the server. { $reason }
link-from-server = Server: { $line }
link-event = { $event }.

## What no sound server sends

link-unsafe = The server sent { $what }. Your game is disconnected to protect it.
link-unsafe-type = a frame of an unknown type
link-unsafe-length = a frame of the wrong length
link-unsafe-impossible-length = a frame of an impossible length
link-unsafe-split = a split message that is too long
link-unsafe-town = a town of an impossible size
link-unsafe-unknown-town = the name of a town that is not on this PC
link-unsafe-more-town = more of the town than it announced
link-unsafe-order = frames out of order
link-unsafe-half = half a frame
link-unsafe-credit = far more frames than it was given credit for
link-unsafe-confirmed = a request for frames that it had already confirmed
link-unsafe-receipt = a receipt for frames that your game never sent

## The lobby and the game

link-lobby-new = A new game for { $seats } is open. Start The Guild, open its network menu, press the second button (join), and pick "{ $town }" from the list.
link-lobby-saved = The saved game { $save } for { $seats } is open. Start The Guild, open its network menu, press the third button (saved games) and then the second (join), and pick "{ $town }" from the list.
link-no-lobby = A game is under way. You can join when the next lobby opens.
link-game-joined = Your game is connected. Leave this window open while you play.
link-game-left = Your game has left the server.
link-end-the-process = End the game's process: on Windows with the Task Manager (Ctrl+Shift+Esc).
link-hangs-loading = If The Guild stays on its loading screen, it will wait there for ever. { link-end-the-process }
link-hangs-saving = If The Guild stays in the middle of its save, it will wait there for ever. { link-end-the-process }
link-game-found-no-lobby = Your game tried to join, but no lobby is on offer. Try again when one is announced here.
link-second-game = A second program tried to connect. One link carries one game.
link-garbage = The program that connected does not speak the game's protocol, and was closed.
link-restart = { $cause } Quit, restart the game and join again.
link-restart-if-running = { $cause } If it has been running since, restart the game.
link-late-file = The Guild cannot see { $file } if it was started before that file came.
link-saved-game = Once it has joined a saved game, The Guild cannot start a new one.
# These two go into the lobby's chat, and must fit one line of 56 characters.
link-chat-late-file = Restart the game: it cannot see { $file }.
link-chat-saved-game = Restart the game: it is still set up for a saved game.

## Saves

link-save-missing = The server continues the saved game { $name }, but your game folder has no Resources\gamedata\network\{ $name }.SAV. Copy it and { $name }.SRV from the PC on which you played, and then restart the game.
link-save-differs = The server continues the saved game { $name }, but your Resources\gamedata\network\{ $name }.SAV is from another save. The lobby is announced once you have the right one.
link-save-unsafe = The server names a saved game "{ $name }", which is no safe file name.
link-cannot-see-new-files = If The Guild is running, restart the game: it cannot see new files.
link-save-stored = The server has your save ({ $name }).
link-save-refused = The server does not have your save { $cause }.
link-save-fetching = Fetching your save ({ $name }) from the server.
link-save-placed = Your save ({ $name }) is in place.
link-save-placed-restart = { link-save-placed } { link-cannot-see-new-files }
link-save-not-placed = Your save ({ $name }) is not in place: { $cause }.
link-save-copied = No server has your old { $name }, so a copy of it is kept in { $to }.
link-save-not-copied = The game overwrites your old { $name }, and no copy could be kept: { $cause }.
link-town-supplied = A new game needs { $town }, so the link has made it from { $from }. { link-cannot-see-new-files }
link-town-not-supplied = A new game needs { $town }, and it cannot be made: { $cause }.
link-save-moved = { $name } is now in { $to }. The link moves it back when a server continues it.
link-save-moved-back = The server continues { $name }, so it is back among your saved games. If The Guild is running, restart the game.
link-save-not-moved = { $name } could not be moved: { $cause }.

## Why the link gives up

link-refused = The server turned you away. { $reason }
link-key-changed = The server's key has changed: it is { $found }, and { $expected } was expected. Either the server was set up anew or somebody is posing as it, so nothing was sent. Ask its operator for the invite (ADDRESS#FINGERPRINT) and start the link with that.
link-version = The server speaks version { $version } of the link protocol. Use the same release of gildehall as it does.
link-crashed = The link crashed.
link-no-connection = The link cannot start a connection: { $cause }.
link-no-sockets = The link cannot wait for its sockets: { $cause }.
link-no-random = The system gave no random numbers: { $cause }.
link-ticket-unreadable = The ticket file { $path } cannot be read: { $cause }.
link-ticket-size = The ticket file { $path } is empty or longer than { $bytes } bytes.

## Why it does not start

link-cannot-listen = cannot wait for the game at { $address }: { $cause }. Close any other link or hosted game on this PC. If the server runs here too, give it another port (--port) and name that port in the address.
link-own-address = { $address } is where this link waits for the game; give the server's address
link-cannot-announce = cannot announce the lobby to { $address }: { $cause }
link-long-password = a password has at most { $bytes } bytes
link-cannot-start = cannot start the link: { $cause }
link-invite-host = an address looks like play.example.org, 192.0.2.7:7531 or play.example.org#FINGERPRINT
link-invite-port = a port is a number from 1 to 65535
link-state-not-created = cannot be created: { $cause }
link-state-not-read = cannot be read: { $cause }
link-state-not-written = cannot be written: { $cause }
link-state-key = { $cause }; restore the file, or delete it to join as a new player
link-state-damaged = is damaged, or was written by a newer release
link-state-line = line { $number } is not ADDRESS#FINGERPRINT

## The console

link-error = error: { $cause }
link-no-server = no server was named; run: gildehall link HOST
link-bad-folder = { $cause }; the link needs the game's own folder
link-close-window = Press Enter to close this window.
link-word-change = change
link-word-move = move
link-how-to-change = To join another server, type "{ link-word-change }" and press Enter.
link-ask-password = Type the password and press Enter, or only Enter for another server:
link-ask-server = Paste the server's invite or type its address, and press Enter:
link-did-not-read = That did not read: { $cause }.
link-folder = The game's folder is { $path }.
link-no-folder = The game's folder was not found, so your files cannot be checked. Put this program into it, or use --game-path.
link-waiting = Waiting for the game at { $address }
link-open-address = Anybody who can reach that address can play as you.
link-connecting = Connecting to { $server } ...
link-and = { $first } and { $second }
link-old-saves = Your Resources\gamedata\network folder holds { $saves }. Such saves can crash the game's menus for saving and for hosting a saved game. To move them into a folder of their own, { $how }. Nothing is deleted.
link-move-by-word = type "{ link-word-move }" and press Enter
link-move-by-flag = start the link with --move-old-saves
