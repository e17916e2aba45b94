CREATE TABLE migrations (version integer primary key);
CREATE TABLE spending (day text not null, turn_id text not null, model text,
      input_tokens integer not null, cached_input_tokens integer not null, output_tokens integer not null,
      cost_usd real, primary key (day, turn_id));
insert into migrations values (1);
insert into spending values ('2026-12-30', 'bd62fdaf-1583-4788-bfb9-eb66837a398f', 'claude-opus-5-6', 3000, 600, 150, 0.012720000000000002);
insert into spending values ('2026-12-30', '51990598-8515-4618-a251-1480a19f4e4c', 'gpt-6.3-astra', 5000, 1000, 250, null);
insert into spending values ('2026-12-30', 'e2f51361-f013-4121-8d98-a4604f8aa685', 'claude-opus-5-6', 2000, 400, 100, 0.008480000000000001);
insert into spending values ('2026-12-30', 'ac276950-9d14-473f-a7d4-333651b74566', 'gpt-6.3-astra', 3000, 600, 150, null);
insert into spending values ('2026-12-30', 'f6078cc5-8837-440f-98c2-4bb1d31f0215', 'claude-opus-5-6', 4000, 800, 200, 0.016960000000000003);
