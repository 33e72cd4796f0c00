# Listing, opening and joining rooms.

rooms-bad-code = der Code eines Raums hat 24 Buchstaben und Ziffern; kopiere die ganze Einladung noch einmal
rooms-unreachable = Der Server ist nicht zu erreichen: { $cause }.
rooms-none = Dieser Server hat keine Räume. Tritt nur mit seiner Adresse bei, oder bitte den Betreiber um ein Update.
rooms-not-allowed = Auf diesem Server können Spieler keine Räume öffnen. Nimm den Hauptraum, oder bitte den Betreiber um einen.
rooms-server-is-full = Dieser Server hat so viele Räume, wie er tragen kann. Tritt einem aus der Liste bei, oder frag den Betreiber.
rooms-too-many-of-player = Ein Spieler darf { $count } der Räume dieses Servers haben. Schließe erst einen deiner Räume mit /raum schließen.
rooms-too-many-of-address = Ein Internetanschluss darf { $count } der Räume dieses Servers haben. Schließe erst einen mit /raum schließen.
rooms-bad-name = Der Name eines Raums hat 1 bis { $count } Zeichen und keine Anführungszeichen, und er ist nicht nur eine Zahl.
rooms-no-space = Der Server hat keinen Platz für einen weiteren Raum. Sag dem Betreiber Bescheid.
rooms-too-fast = Von hier wurden gerade mehrere Räume geöffnet. Versuch es in ein paar Minuten noch einmal.
rooms-gathering = in der Lobby
rooms-empty = leer
rooms-playing = im Spiel
rooms-row = { $name }{ $private ->
        [yes] {" "}(privat)
       *[no] {""}
    }: { $town }, { $players } von { $seats } Plätzen, { $state }
rooms-no-town = noch keine Stadt
rooms-row-invite = {"    "}{ $invite }
rooms-row-kept-until = {"    "}Er gehört dir und bleibt bis zum { $day }, wenn niemand kommt.
rooms-left-out = { $count } weitere Räume werden nicht gezeigt.
rooms-how-to-open = Um einem Raum beizutreten, gib dem Link seine Einladung. Einen eigenen öffnest du mit --open-room NAME.
rooms-opened = Dein Raum { $name } ist offen. Schick deinen Freunden seine Einladung: { $invite }
rooms-invite = Die Einladung zu diesem Raum: { $invite }

## From the server

rooms-unknown = Diese Einladung führt in keinen Raum. Sie wurde ersetzt, oder der Raum ist geschlossen. Bitte um eine neue.
rooms-unreadable = der Server kann die Dateien dieses Raums nicht lesen; sag dem Betreiber Bescheid
rooms-crowded = von deiner Adresse kommen zu viele Verbindungen
rooms-talkative = er hat zu viel gesendet, ohne eingelassen zu sein
rooms-invite-void = der Raum hat eine neue Einladung; frag seinen Besitzer danach
rooms-gone = der Raum ist geschlossen
rooms-closed = Dieser Raum ist geschlossen, und seine Spielstände werden gelöscht.
rooms-kept-until = Wenn bis zum { $day } niemand herkommt, wird dieser Raum samt Spielständen gelöscht.
rooms-is-main = Das ist der Hauptraum des Servers. Gib die Einladung weiter, mit der du gekommen bist.
rooms-this = Das ist der { $listed ->
        [yes] offene
       *[no] private
    } Raum { $name }.
rooms-pass-on = Gib die Einladung weiter, mit der du gekommen bist, oder frag den Besitzer des Raums.
rooms-needs-owner = Das darf nur der Besitzer des Raums.
rooms-invite-shown = Dein Link zeigt die Einladung.
rooms-invite-replaced = Die alte Einladung gilt nicht mehr. Dein Link zeigt die neue. Gib sie vor dem nächsten Spiel weiter.
rooms-confirm-close = Das löscht die Spielstände des Raums für immer. Wenn du das willst, tippe /raum schließen { $name }
rooms-now-shown = { $listed ->
        [yes] Der Raum steht in der Liste. Jeder auf diesem Server kann ihm beitreten.
       *[no] Der Raum ist privat. /einladung neu sperrt auch die aus, die ihn in der Liste gesehen haben.
    }
rooms-not-written = Der Server kann nicht auf seine Platte schreiben. Ein Neustart kann das rückgängig machen.
rooms-no-random = Der Server kann gerade keine Einladung erzeugen.
