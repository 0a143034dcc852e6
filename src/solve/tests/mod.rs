mod discounted;
mod policies;
mod seeds;
mod slow;
mod table;
mod values;
