//! Why the rules of the world do not allow something.

#[derive(Clone, Copy, Debug, PartialEq, Eq, thiserror::Error)]
pub enum Refusal {
    #[error("no person, building or object has that id")]
    NoRecord,
    #[error("no person has that id")]
    NoPerson,
    #[error("no building has that id")]
    NoBuilding,
    #[error("the object is not there")]
    NoObject,
    #[error("there is no such town")]
    NoTown,
    #[error("the town has no currency")]
    NoCurrency,
    #[error("the catalog has no such type")]
    NoType,
    #[error("it has no owner")]
    NoOwner,

    #[error("every person slot is in use")]
    PersonsFull,
    #[error("all sixteen families exist")]
    FamiliesFull,
    #[error("every building slot is in use")]
    BuildingsFull,
    #[error("the object table is full")]
    ObjectsFull,

    #[error("there is no stack of that type")]
    NoStack,
    #[error("the stack is too small")]
    TooFew,
    #[error("the payer has too little money")]
    TooPoor,
    #[error("the goods do not fit")]
    NoRoom,
    #[error("the seller holds those goods back")]
    Reserved,
    #[error("the object is no store that makes goods")]
    NotAWorkshopStore,
    #[error("the stack is not empty")]
    StackNotEmpty,
    #[error("the recipe has a batch size or an amount of zero")]
    BadRecipe,
    #[error("ingredients or room are lacking for a single run")]
    NothingToProduce,
    #[error("a room belongs in a building")]
    RoomOutsideBuilding,
    #[error("a person cannot hold a cart")]
    CartOnPerson,
    #[error("an object cannot move into itself")]
    IntoItself,

    #[error("the building is at its highest level")]
    HighestLevel,
    #[error("the building is not for sale")]
    NotForSale,
    #[error("the home is full")]
    HomeFull,
    #[error("there is no such skill")]
    NoSkill,
    #[error("a person's id cannot change")]
    IdChanged,
    #[error("the person is somebody else's spouse or lover")]
    Taken,
    #[error("the cutscene has no id")]
    NoCutscene,
    #[error("a player is in another cutscene")]
    InOtherCutscene,

    #[error("the evidence market was cleared too recently")]
    TooSoon,
    #[error("that evidence is not on offer")]
    NotOnOffer,
    #[error("the person already sits at the table")]
    AlreadySeated,
    #[error("the table is full")]
    TableFull,
    #[error("the person does not sit at the table")]
    NotSeated,
    #[error("the inn has a living owner")]
    InnHasOwner,

    #[error("there is no such office")]
    NoOffice,
    #[error("the office takes no such candidate")]
    OfficeNotOpen,
    #[error("the person has already applied for an office")]
    AlreadyCandidate,
    #[error("that kind of office exists only once")]
    OfficeNotPaired,
    #[error("the office is vacant or already challenged")]
    OfficeNotChallengeable,
    #[error("the person has too few action points")]
    TooFewActionPoints,

    #[error("the building has no plant map")]
    NoPlantMap,
    #[error("the tree is already claimed")]
    PlantClaimed,
    #[error("the building is no graveyard in private hands")]
    NoGraveyard,
    #[error("graves of that size are not available")]
    GraveSizeClosed,
    #[error("there is no such grave")]
    NoGrave,
    #[error("no grave of that size is free")]
    NoFreeGrave,
    #[error("the grave is another family's")]
    OtherLineage,
    #[error("the corpse is not in that grave")]
    NoCorpse,
    #[error("the count is below one")]
    NoStrangers,
    #[error("the building is no laboratory")]
    NoLaboratory,
    #[error("the person is no alchemist")]
    NoAlchemist,
}
