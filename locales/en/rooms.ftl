# Listing, opening and joining rooms.

rooms-bad-code = a room's code is 24 letters and digits; copy the whole invite again
rooms-unreachable = The server cannot be reached: { $cause }.
rooms-none = This server has no rooms. Join it by its address alone, or ask its operator to update it.
rooms-not-allowed = Players cannot open rooms on this server. Use its main room, or ask its operator for one.
rooms-server-is-full = This server has as many rooms as it can carry. Join a listed one, or ask its operator.
rooms-too-many-of-player = One player may have { $count } of this server's rooms. Close one of yours with /room close first.
rooms-too-many-of-address = One internet connection may have { $count } of this server's rooms. Close one with /room close first.
rooms-bad-name = A room's name has 1 to { $count } characters and no quotation marks, and is not just a number.
rooms-no-space = The server has no space for another room. Tell its operator.
rooms-too-fast = Several rooms have just been opened from here. Try again in a few minutes.
rooms-gathering = in the lobby
rooms-empty = empty
rooms-playing = playing
rooms-row = { $name }{ $private ->
        [yes] {" "}(private)
       *[no] {""}
    }: { $town }, { $players } of { $seats } seats, { $state }
rooms-no-town = no town yet
rooms-row-invite = {"    "}{ $invite }
rooms-row-kept-until = {"    "}It is yours, and is kept until { $day } if nobody comes.
rooms-left-out = { $count } more rooms are not shown.
rooms-how-to-open = To join a room, give the link its invite. To open your own, add --open-room NAME.
rooms-opened = Your room { $name } is open. Send your friends its invite: { $invite }
rooms-invite = This room's invite: { $invite }

## From the server

rooms-unknown = This invite leads to no room. It has been replaced, or its room is closed; ask for a new one.
rooms-unreadable = the server cannot read this room's files; tell its operator
rooms-crowded = too many connections come from your address
rooms-talkative = it has sent too much without being let in
rooms-invite-void = the room has a new invite; ask its owner for that
rooms-gone = the room is closed
rooms-closed = This room is closed, and its saves are deleted.
rooms-kept-until = If nobody comes here until { $day }, this room is removed with its saves.
rooms-is-main = This is the server's main room. Pass on the invite that you have joined with.
rooms-this = This is the { $listed ->
        [yes] listed
       *[no] private
    } room { $name }.
rooms-pass-on = Pass on the invite that you have joined with, or ask the room's owner.
rooms-needs-owner = Only the room's owner can do that.
rooms-invite-shown = Your link shows the invite.
rooms-invite-replaced = The old invite lets nobody in any more. Your link shows the new one; pass it on before the next game.
rooms-confirm-close = That deletes the room's saves for good. To do it, type /room close { $name }
rooms-now-shown = { $listed ->
        [yes] The room is listed. Anybody on this server can join it.
       *[no] The room is private. /invite new also shuts out those who have seen it listed.
    }
rooms-not-written = The server cannot write to its disk, so a restart may undo that.
rooms-no-random = The server cannot make an invite now.
