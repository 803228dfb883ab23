"""Wound recovery from In eXile: Fatigue, Body, infection, death and resuscitation."""
